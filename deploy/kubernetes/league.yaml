name: example
game: schweller
matches: 1,000,000
keep_moves: 1%
sandbox: required
bots: [sample:random, sample:follow, sample:highest, sample:dump, sample:squeeze]
