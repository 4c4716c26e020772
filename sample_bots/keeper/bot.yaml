about: Leads runs that end in its own hand, so that it keeps the lead.
games: [commit]
