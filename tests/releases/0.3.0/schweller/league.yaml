name: schweller
game: schweller
seats: 5
options: {deals: 2, max_moves: 200}
matches: 12
seed: 1
tables: 1
clock: {per_move: 1s, bank: 60s, startup: 120s}
bench: {faults: 100}
bots:
  - {path: ../bots/veteran.py, sweep: {greeting: [hello, здравствуйте]}}
  - {name: plain, path: ../bots/veteran.py, weights: ../bots/weights.txt, tags: {step: 400, run: small}}
  - ../bots/clumsy.py
  - ../bots/lines
