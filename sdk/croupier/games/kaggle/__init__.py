"""Kaggle's simulation environments as games, and their agents as bots."""
