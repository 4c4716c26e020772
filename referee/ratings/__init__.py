"""The fit, its intervals, and the sequential test."""
