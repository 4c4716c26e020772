"""Plays matches between bot processes, with or without Ray."""
