game: ./fleet.py
seats: 2
matches: 200
bots:
  - ./nearest.py
  - ./drifter.py
