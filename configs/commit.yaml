# Commit at three seats. Each set of cards is played from every seat.
name: commit
game: commit
seats: 3
matches: 3000
duplicate: true
bots:
  - sample:random
  - sample:lowest
  - sample:longest
  - sample:keeper
