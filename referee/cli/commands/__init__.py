"""One module for each command. Each defines `register(app)`."""
