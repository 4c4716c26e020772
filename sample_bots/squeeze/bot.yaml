about: Counts cards, and leads the suit that the others are shortest of.
games: [schweller]
