"""Croupier beside fastchess, on the same engine and the same book.

python -m benchmarks.fastchess same  PATH/TO/fastchess    whether the games are equal
python -m benchmarks.fastchess speed PATH/TO/fastchess    moves a second on one core
python -m benchmarks.fastchess load  PATH/TO/fastchess    losses on time on a busy machine
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import monotonic
from typing import NamedTuple

from croupier.game import RandomChance
from croupier.games.registry import find_game
from referee import League
from referee.domain.progress import Progress
from tests.rigs.clock_load import busy

BUSY_FOR_EACH_CORE = 4
OPENING_PLIES = 6


class Game(NamedTuple):
    position: str
    white: str
    moves: tuple[str, ...]
    result: str
    lost_on_time: bool


class Played(NamedTuple):
    games: list[Game]
    rate: float
    """Moves a second, from the first game's end to the last's. So neither pays for its start."""


class Contest(NamedTuple):
    """Two copies of an engine, named by their time controls' place: `a` and `b`."""

    engine: str
    controls: tuple[str, str]
    games: int
    at_once: int = 1
    adjudicate: bool = False
    chess960: bool = False

    def write_book(self, folder: Path) -> Path:
        rng, positions = random.Random(1), dict[str, None]()
        chess = find_game("chess")(2, {"chess960": self.chess960})
        while len(positions) < self.games // 2:
            state = chess.start(RandomChance(rng))
            for _ in range(OPENING_PLIES):
                for seat in state.acting:
                    state.apply(seat, rng.choice(state.legal(seat) or ()))
            if state.acting:
                positions[state.observation(0).decode()] = None
        (book := folder / "book.epd").write_text("".join(f"{fen}\n" for fen in positions))
        return book

    def by_croupier(self, folder: Path) -> Played:
        seen: list[Progress] = []
        league = League(
            folder / "data",
            game="chess",
            options={"chess960": self.chess960},
            bots=[
                {"path": f"uci:{self.engine}", "name": name, "tc": control}
                for name, control in zip("ab", self.controls, strict=True)
            ],
            openings=str(self.write_book(folder)),
            adjudicate="resign, draw" if self.adjudicate else None,
            matches=self.games,
            workers=self.at_once,
            on_progress=seen.append,
        )
        league.run()
        games = [
            Game(
                record["position"],
                record["seats"][0],
                tuple(name for _, name in record["moves"]),
                {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[record["scores"][0]],
                any(fault["kind"] == "timeout" for fault in record["faults"]),
            )
            for record in league.records()
        ]
        # A last report waits for the workers to close, and a first one for the engines' start.
        playing = [each for each in seen if 0 < each.matches < self.games]
        if len(playing) < 2 or playing[0].at == playing[-1].at:
            return Played(games, 0.0)
        first, last = playing[0], playing[-1]
        return Played(games, (last.decisions - first.decisions) / (last.at - first.at))

    def by_fastchess(self, fastchess: str, folder: Path) -> Played:
        command = [fastchess, "-rounds", str(self.games // 2), "-repeat", "-recover"]
        for name, control in zip("ab", self.controls, strict=True):
            limit = control if "=" in control else f"tc={control}"
            command += ["-engine", f"cmd={self.engine}", f"name={name}", limit]
        command += ["-openings", f"file={self.write_book(folder)}", "format=epd"]
        command += ["-concurrency", str(self.at_once), "-force-concurrency"]
        command += ["-pgnout", "file=games.pgn"]
        command += ["-variant", "fischerandom"] * self.chess960
        if self.adjudicate:
            command += ["-resign", "movecount=3", "score=400"]
            command += ["-draw", "movenumber=40", "movecount=8", "score=10"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as run:
            ends = [monotonic() for line in run.stdout or () if line.startswith("Finished game")]
        games = list(read_pgn((folder / "games.pgn").read_text()))
        return Played(games, sum(len(game.moves) for game in games[1:]) / (ends[-1] - ends[0]))

    def by_both(self, fastchess: str) -> tuple[Played, Played]:
        with tempfile.TemporaryDirectory() as folder:
            return self.by_croupier(Path(folder)), self.by_fastchess(fastchess, Path(folder))


def read_pgn(text: str) -> Iterator[Game]:
    for game in text.split("[Event ")[1:]:
        tags = dict(re.findall(r'\[(\w+) "(.*)"\]', game))
        *moves, _ = re.sub(r"\{[^}]*\}|\d+\.+", " ", game.partition("\n\n")[2]).split()
        on_time = tags.get("Termination") == "time forfeit"
        yield Game(tags["FEN"], tags["White"], tuple(moves), tags["Result"], on_time)


def same(args: argparse.Namespace) -> bool:
    controls = ("nodes=1000", "nodes=700")
    contest = Contest(args.engine, controls, args.games or 100, 1, args.adjudicate, args.chess960)
    ours, theirs = (
        # The two write a FEN's castling and en passant fields in different ways.
        {game._replace(position=game.position.split()[0]) for game in played.games}
        for played in contest.by_both(args.fastchess)
    )
    moves = sum(len(game.moves) for game in ours & theirs)
    print(f"{len(ours & theirs)} of {len(theirs)} games are equal, with {moves:,} moves.")
    for game in sorted(ours ^ theirs)[:2]:
        print("Croupier:" if game in ours else "fastchess:", game)
    return ours == theirs


def speed(args: argparse.Namespace) -> bool:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    reached = []
    for nodes, games, target in (1, 300, 1.0), (1000, 40, 0.97):
        contest = Contest(args.engine, (f"nodes={nodes}",) * 2, args.games or games)
        runs = [[each.rate for each in contest.by_both(args.fastchess)] for _ in range(args.runs)]
        ours, theirs = map(median, zip(*runs, strict=True))
        ratios = [a / b for a, b in runs]
        print(
            f"{nodes:,} nodes: Croupier {ours:,.0f} moves a second, fastchess {theirs:,.0f}, "
            f"ratio {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f} "
            f"(target {target})",
            flush=True,
        )
        reached.append(median(ratios) >= target)
    return all(reached)


def load(args: argparse.Namespace) -> bool:
    cores = len(os.sched_getaffinity(0))
    contest = Contest(args.engine, ("1+0.01",) * 2, args.games or 2000, args.at_once or cores)

    def losses(name: str, played: Played) -> int:
        lost = sum(game.lost_on_time for game in played.games)
        print(f"{name}: {lost:,} of {len(played.games):,} games were lost on time.", flush=True)
        return lost

    with busy(BUSY_FOR_EACH_CORE * cores), tempfile.TemporaryDirectory() as folder:
        ours = losses("Croupier", contest.by_croupier(Path(folder)))
        losses("fastchess", contest.by_fastchess(args.fastchess, Path(folder)))
    return not ours


def main() -> None:
    trials = {trial.__name__: trial for trial in (same, speed, load)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("fastchess", type=os.path.abspath)
    parser.add_argument("--engine", default=shutil.which("stockfish") or "/usr/games/stockfish")
    parser.add_argument("--games", type=int, help="an even number, for each of the two programs")
    parser.add_argument("--runs", type=int, default=5, help="for `speed`, which gives medians")
    parser.add_argument("--at-once", type=int, help="games, for `load`; one a core if not given")
    parser.add_argument("--adjudicate", action="store_true", help="for `same`")
    parser.add_argument("--chess960", action="store_true", help="for `same`")
    args = parser.parse_args()
    raise SystemExit(not trials[args.trial](args))


if __name__ == "__main__":
    main()
