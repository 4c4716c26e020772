name: hosted
game: ./spoof.py
seats: 2
options: {rounds: 4}
format: round-robin
matches: 12
seed: 1
openings: 1
clock: {per_move: 1s, bank: 60s, startup: 120s}
hosting: {closes: 2999-01-01 12:00 UTC}
bots:
  - {name: house, path: ./counter.py}
