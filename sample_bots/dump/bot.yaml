about: Gets rid of the card that would cost it most.
games: [schweller]
