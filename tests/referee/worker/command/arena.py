"""A referee for tests, whose habits are those of real ones, and bots for it."""

import json
import textwrap
from types import SimpleNamespace

from referee.experiments.unrated_matches import UnratedMatches
from referee.league.file import league_of

REFEREE = """
import os, random, select, socket, subprocess, sys, time
seed, limit, habit, *commands = sys.argv[1:]
rng = random.Random(None if habit == "ignores-seed" else int(seed))
def start(command):
    if habit != "sockets":
        return subprocess.Popen([command], 0, stdin=-1, stdout=-1)
    ours, its = socket.socketpair()  # As Node.js does.
    bot = subprocess.Popen([command], stdin=its, stdout=its)
    bot.stdin = bot.stdout = ours.makefile("rwb", 0)
    its.close()
    return bot
bots = list(map(start, commands))
scores = [0] * len(bots)
for turn in range(3):
    for seat, bot in enumerate(bots):
        if scores[seat] < 0:
            continue
        if turn == 1 and habit == "dies":
            sys.exit("the referee's own bug")
        if turn == 1 and habit == "hangs":
            print("about to hang", flush=True)
            time.sleep(600)
        try:
            bot.stdin.write(b"%d %d\\n" % (turn, rng.randrange(10**9)))
        except BrokenPipeError:
            pass
        is_in_time = select.select([bot.stdout], [], [], float(limit) if turn else 600)[0]
        answer = bot.stdout.readline().strip() if is_in_time else b""
        assert answer != b"poison", "the referee choked"
        scores[seat] = scores[seat] + int(answer) if answer.isdigit() else -1
if habit == "lenient":
    scores = [max(score, 5) for score in scores]
if habit != "silent":
    print("WARNING: 2 things are deprecated", *scores, f"size={int(seed) % 2}", sep="\\n")
open(os.environ["TMPDIR"] + "/replay.json", "w").write(f"replay of {seed}")
"""


def write_game(folder, habit="plain", limit=600, **keys):
    """Gives the game file's path, as text."""
    (arena := folder / "arena").mkdir(exist_ok=True)
    (arena / "referee.py").write_text(REFEREE)
    run = f"TMPDIR={{scratch}} python -S referee.py {{seed}} {limit} {habit} {{bots}}"
    (arena / "game.yaml").write_text(json.dumps({"name": "duel", "run": run} | keys))
    return str(arena / "game.yaml")


def shell_bot(folder, name, each_turn="echo 1", before=""):
    """It has the turn's number in $turn."""
    script = f"#!/bin/sh\n{textwrap.dedent(before)}\nwhile read turn rest; do {each_turn}; done\n"
    (folder / name).write_text(script)
    return str(folder / name)


def play(game, bots, matches=1, **settings):
    unrated = UnratedMatches(league_of(bots, game=game, seed=1, seats=len(bots), **settings))
    reports = list(unrated.play([range(len(bots))] * matches))
    seen = {
        name: [item for report in reports for item in getattr(report, name)]
        for name in ("results", "voids", "incidents", "refusals")
    }
    records = list(map(unrated.record, sorted(seen["results"])))
    log = b"".join(output for report in reports for output in report.output.values()).decode()
    return SimpleNamespace(**seen, records=records, log=log)


def faults(record):
    return [(fault["seat"], fault["kind"]) for fault in record["faults"]]
