"""The words of a league, as data: settings, versions, matches and results."""
