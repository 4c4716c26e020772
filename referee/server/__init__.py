"""The HTTP API, accounts and pages."""
