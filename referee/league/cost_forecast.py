"""Says, after a run's first few matches, what its language models will cost."""

import logging

from referee.model.language_models import show_cost
from referee.model.progress import Progress
from referee.store.store import Store

log = logging.getLogger(__name__)

_FIRST_FEW = 5


class CostForecaster:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._due = _FIRST_FEW if store.settings.models else None

    def note(self, progress: Progress) -> None:
        """It speaks again at ten times as many matches, since the first to end are the shortest."""
        if self._due is None or progress.matches < self._due or progress.remaining == 0:
            return
        tokens, cost = (each / progress.matches for each in self._store.bills.of_finished_matches())
        if tokens:
            self._due = 10 * progress.matches
            self._speak(progress.expected, tokens, cost)

    def _speak(self, matches: int | None, tokens: float, cost: float) -> None:
        budget = self._store.settings.budget
        words = f"So far a match takes {tokens:,.0f} tokens"
        words += f" and costs {show_cost(cost)}." if cost else "."
        if matches:
            total = f"cost about {show_cost(matches * cost)}"
            total = total if cost else f"take about {matches * tokens:,.0f}"
            words += f" At that rate all {matches:,} will {total}."
        is_short = False
        if budget is not None and cost and (not matches or matches * cost > budget):
            words += f" The budget of {show_cost(budget)} pays for about {budget // cost:,.0f}."
            is_short = bool(matches)
        log.log(
            logging.WARNING if is_short else logging.INFO,
            words,
            extra={
                "event": "cost_forecast",
                "tokens_per_match": tokens,
                "cost_per_match": cost,
                "cost": matches * cost if matches else None,
            },
        )
