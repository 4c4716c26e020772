"""Bot processes: isolation, limits, accounts and output."""
