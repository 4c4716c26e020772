"""The coordinator: schedule, retry, resume."""
