about: Draws the hidden cards many times over, and plays on to see which action does best.
games: [schweller, commit]
