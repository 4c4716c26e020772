"""One module for each command. Each has `register(app)`, and imports little until it runs."""
