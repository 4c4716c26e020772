"""What a trial can find, and the sharing that each finding earns."""

from referee.worker.sharing.contract import Sharing
from referee.worker.sharing.fresh_process import FreshProcess
from referee.worker.sharing.many_at_once import ManyAtOnce
from referee.worker.sharing.one_at_a_time import OneAtATime

_KEEP_APART = (
    "Keep each match's state in `self`, and draw random numbers from `view.rng`. On stdio, use the "
    "turn's `table` and `seed`."
)
ASK = "If its matches share no state, say so with `tables: 1000` in bot.yaml."

VERDICTS: dict[str, Sharing] = {
    "same": ManyAtOnce(
        "in a trial it made the same moves alone and with other matches open", is_proven=True
    ),
    "mixes": OneAtATime("in a trial it made other moves when other matches were open", _KEEP_APART),
    "remembers": FreshProcess(
        "in a trial its moves depended on the matches that it had played before", _KEEP_APART
    ),
    "varies": OneAtATime(
        "in a trial it did not repeat its own moves, so nothing shows that it can share",
        f"Draw random numbers from `view.rng`, or on stdio from the turn's `seed`. {ASK}",
    ),
    "slow": OneAtATime("its moves take so long that sharing would gain it little"),
    "failed": OneAtATime("its process failed in a trial"),
}
"""The keys are kept in the cache."""
