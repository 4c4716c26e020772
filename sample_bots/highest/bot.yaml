about: Plays its highest card, to win the trick and the lead.
games: [schweller]
