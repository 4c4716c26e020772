# The league that `croupier demo` plays.
name: demo
game: schweller
seats: 5
matches: 5000
bots:
  - sample:random
  - sample:follow
  - sample:highest
  - sample:dump
  - sample:squeeze
