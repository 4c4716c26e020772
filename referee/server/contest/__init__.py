"""What hosting adds to a league: entrants, their submissions, and the final."""
