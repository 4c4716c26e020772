"""Whether the clock is fair on a busy machine: `python -m benchmarks.clock_load`."""

from tests.rigs.clock_load import main

if __name__ == "__main__":
    main()
