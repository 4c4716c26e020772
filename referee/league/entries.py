"""Enters a candidate in a league."""

from pathlib import Path

from croupier.games.registry import find_game
from referee.bots.intake import take_in
from referee.league.candidates import Candidate, check_plays
from referee.model.program import Entry, Program
from referee.model.settings import Settings


def enter(candidate: Candidate, shelf: Path, settings: Settings) -> Entry:
    """Shelves the candidate's files. Raises BadInputError."""
    code = take_in(candidate.source, shelf, settings.archive)
    check_plays(code.manifest, candidate.name, find_game(settings.game).name)
    program = Program(
        code=code.hash,
        protocol=code.manifest.protocol or "grpc",
        tables=code.manifest.tables,
        params=candidate.params,
        args=candidate.args,
        env=candidate.env,
        python=candidate.python,
    )
    return Entry(candidate.name, program)
