"""Single matches in the terminal: found, told, and fed to a bot."""
