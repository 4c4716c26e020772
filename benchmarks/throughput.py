"""Decisions a second on one core, beside two baselines. `make bench` runs it."""

import argparse
import random
import time
from collections.abc import Callable
from statistics import median

import pyspiel

from benchmarks import unary
from benchmarks.leagues import decisions_a_second, hold_to_one_core, run_league

SANDBOXED, BARE = "Croupier", "Croupier, sandbox off"
UNARY, OPENSPIEL = "(a) one call a move", "(b) OpenSpiel hearts, in-process"


def league(matches: int, sandbox: str) -> float:
    """From when the five bots are up until the last match is stored."""
    run = run_league(bots=["sample:follow"] * 5, matches=matches, sandbox=sandbox)
    return decisions_a_second(run.since(processes=5))


def openspiel(seconds: float) -> float:
    game, choose = pyspiel.load_game("hearts"), random.Random(1).choice
    decisions, began = 0, time.monotonic()
    while time.monotonic() - began < seconds:
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_string()
                decisions += 1
            # Every chance outcome in hearts is equally likely.
            state.apply_action(choose(state.legal_actions()))
    return decisions / (time.monotonic() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--matches", type=int, default=10_000)
    wanted = parser.parse_args()
    hold_to_one_core()
    trials: dict[str, Callable[[], float]] = {
        SANDBOXED: lambda: league(wanted.matches, "required"),
        UNARY: lambda: unary.decisions_a_second(3),
        BARE: lambda: league(wanted.matches, "off"),
        OPENSPIEL: lambda: openspiel(3),
    }
    rates: dict[str, list[float]] = {name: [] for name in trials}
    for run in range(1, wanted.runs + 1):
        for name, trial in trials.items():
            rates[name].append(trial())
            print(f"run {run}: {name}: {rates[name][-1]:,.0f}", flush=True)

    print(f"\n{'decisions a second':34}{'median':>9}{'range':>21}{'Croupier / it':>15}")
    for name, seen in rates.items():
        spread = f"{min(seen):,.0f} to {max(seen):,.0f}"
        ratio = median(rates[SANDBOXED]) / median(seen)
        print(f"{name:34}{median(seen):>9,.0f}{spread:>21}{ratio:>15.2f}")


if __name__ == "__main__":
    main()
