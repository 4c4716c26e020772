"""Decisions a second on one core in four leagues, as shares of OpenSpiel's bare loop.

`make bench` runs it.
"""

import argparse
from statistics import fmean, median

from benchmarks import unary
from benchmarks.leagues import decisions_a_second, hold_to_one_core, run_league
from benchmarks.rows import ROWS, Row, openspiel_rate

_BASELINE_SECONDS = 1.5
_CONTRASTS = {
    "no-sandbox": "The first, with the sandbox off",
    "unary": "The first, with one gRPC call a move",
}


def _league_rate(row: Row, sandbox: str = "required") -> float:
    """From when the bots are up until the last match is stored."""
    run = run_league(**row.league, matches=row.matches, sandbox=sandbox)
    return decisions_a_second(run.since(processes=row.league["seats"]))


def _rate(name: str) -> float:
    if name == "unary":
        return unary.decisions_a_second(3)
    return _league_rate(ROWS["legal"], "off") if name == "no-sandbox" else _league_rate(ROWS[name])


def main() -> None:
    titles = {name: row.title for name, row in ROWS.items()} | _CONTRASTS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=titles, default=list(ROWS))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    hold_to_one_core()
    rates: dict[str, list[float]] = {name: [] for name in args.rows}
    shares: dict[str, list[float]] = {name: [] for name in args.rows}
    bare = [openspiel_rate(_BASELINE_SECONDS)]
    for run in range(1, args.runs + 1):
        for name in args.rows:
            rates[name].append(rate := _rate(name))
            # A machine's speed wanders, so each league is set against the loops on either side.
            bare.append(openspiel_rate(_BASELINE_SECONDS))
            shares[name].append(share := rate / fmean(bare[-2:]))
            print(f"run {run}: {titles[name]}: {rate:,.0f}, or {share:.3f}", flush=True)

    print("\n| league | decisions a second | share of OpenSpiel's | range of that share |")
    print("| --- | --- | --- | --- |")
    for name, seen in shares.items():
        spread = f"{min(seen):.3f} to {max(seen):.3f}"
        print(f"| {titles[name]} | {median(rates[name]):,.0f} | {median(seen):.3f} | {spread} |")
    print(f"| OpenSpiel's `hearts` in one process | {median(bare):,.0f} | 1 | |")


if __name__ == "__main__":
    main()
