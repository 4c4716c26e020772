"""The HTTP API: a module for each kind of caller."""
