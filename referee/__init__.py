"""The harness. All of it is internal: build on the `croupier` package and the command line."""
