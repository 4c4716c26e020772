"""Whole leagues in the terminal: run, watched and ranked."""
