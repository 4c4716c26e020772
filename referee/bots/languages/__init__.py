"""The languages whose bots need no manifest. Each is one module and a line in `registry`."""
