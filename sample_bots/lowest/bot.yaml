about: Leads its lowest card.
games: [commit]
