"""Code that runs in a bot's own Python, as the package `croupier_in_sandbox`.

It imports nothing of the referee's, and keeps to what an older Python has.
"""
