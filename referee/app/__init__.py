"""The application: what the commands, the server and a user's script have in common."""
