"""The search for a bot's best parameters. It does no I/O."""
