name: spoof
game: spoof  # or, with nothing installed: ./spoof/
matches: 300
bots:
  - ./counter.py
  - sample:random
