about: Picks any legal action at random.
