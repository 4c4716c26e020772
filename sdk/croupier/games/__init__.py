"""The games that come with Croupier."""
