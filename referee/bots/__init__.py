"""A bot's code: taking it in, building it, and the command that runs it."""
