about: Draws the hidden cards many times over, and tries each action to the end of the deal.
games: [schweller, commit]
