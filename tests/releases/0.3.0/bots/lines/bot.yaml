name: lines
about: Reads every key of the stdio protocol.
games: [schweller, commit]
build: echo built > mark
run: python lines.py
protocol: stdio
tables: 4
tensors: true
