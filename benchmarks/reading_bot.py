"""Plays as `sample:follow` does, after looking at the table as any real bot would."""

from croupier import TAKE, Action, Bot, SchwellerView, run


class Reading(Bot):
    def act(self, view: SchwellerView) -> Action:
        _seen = view.hand, view.trick, view.hand_sizes, view.scores
        legal: tuple[Action, ...] = view.legal
        return legal[int(view.rng.random() * (len(legal) - (legal[-1] == TAKE)))]


if __name__ == "__main__":
    run(Reading)
