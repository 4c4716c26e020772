about: Leads the run that holds most of its own cards.
games: [commit]
