"""Generated from proto/croupier/v1 by `make proto`."""
