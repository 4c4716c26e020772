about: Plays a random card of the suit, and takes only when it must.
games: [schweller]
