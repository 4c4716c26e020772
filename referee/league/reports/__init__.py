"""A stored league as plain data, for the commands, the API and the pages."""
