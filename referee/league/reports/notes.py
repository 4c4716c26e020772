"""A version's notes on its moves, for its author and the organiser."""

from typing import Any

from referee.store.search import MatchSearch, Wanted
from referee.store.store import Store
from referee.table import transcript

_MATCHES = 10


def latest_notes(store: Store, version: int) -> list[dict[str, Any]]:
    """Those of its last few matches, oldest first. Each is as in a record, with its `match`."""
    notes = []
    for hit in reversed(MatchSearch().find(store, Wanted([version]), _MATCHES)):
        if (found := store.results.get(hit.id)) and found[1].moves:
            written = transcript.unpack(found[1].moves).get("notes", ())
            lineup = found[1].lineup
            notes += [{"match": hit.id, **n} for n in written if lineup[n["seat"]] == version]
    return notes
