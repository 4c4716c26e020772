"""Stand-ins, simulations and test machines, which the tests and the benchmarks share."""
