"""The tables of one bot process: turns come in, the bot's code runs, answers go out."""

import json
import operator
import os
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from croupier import varints
from croupier.bot import Bot, Outcome
from croupier.games.registry import find_view
from croupier.v1 import referee_pb2 as pb
from croupier.view import Action, Deadline, Move, View
from croupier.waiting import DEBUG

Send = Callable[[pb.PlayRequest], None]
Shown = tuple[int, View]
"""A table, and its view brought up to date."""


class Seating:
    def __init__(self, bot: type[Bot], welcome: pb.Welcome) -> None:
        self._bot = bot
        self._welcome = welcome
        self._options = json.loads(welcome.options_json)
        self._batches = (
            getattr(bot.act_many, "__func__", None) is not vars(Bot)["act_many"].__func__
        )
        self._deadline = Deadline()
        self._deadline.per_move = welcome.per_move
        self._views: dict[int, View] = {}
        self._bots: dict[int, Bot] = {}
        self._failures: dict[int, pb.Failure] = {}
        self._view_class, actions = find_view(welcome.game)
        self._actions = actions or tuple(Action(*pair) for pair in enumerate(welcome.action_names))

    def answer(self, turns: pb.Turns, send: Send) -> None:
        """Answers a message, in parts if it takes long, since the clock gains only on arrival."""
        self._deadline.at = monotonic() + turns.time_left
        for start in turns.starts:
            self._views[start.table] = self._view_class(
                start.seat, self._welcome.seats, self._options, start.seed, self._deadline
            )
        tables, ends = list(turns.tables), deque(turns.ends)
        shown = self._show_events(turns) if self._actions else self._show_observations(turns)
        while tables or ends:
            pause = monotonic() + (self._deadline.at - monotonic()) / 4
            choices = self._act_many(list(shown)) if self._batches else self._act(shown, pause)
            reply = self._reply(tables[: len(choices)], choices)
            del tables[: len(choices)]
            done = len(choices)
            while ends and not tables and (not done or monotonic() < pause):
                self._end(ends.popleft())
                done += 1
            reply.answers.ended = done - len(choices)
            send(reply)
            gained = self._deadline.at + done * self._welcome.per_move
            self._deadline.at = min(gained, monotonic() + self._welcome.bank)

    def _show_events(self, turns: pb.Turns) -> Iterator[Shown]:
        """One view at a time, so that each is still in the CPU's cache when the bot reads it."""
        views, actions = self._views, self._actions
        legals = turns.legal if len(actions) <= 128 else map(varints.unpack, turns.legal)
        for table, events, legal in zip(turns.tables, turns.events, legals, strict=True):
            view = views[table]
            view.unread += events
            view.legal = operator.itemgetter(*legal)(actions)
            yield table, view

    def _show_observations(self, turns: pb.Turns) -> Iterator[Shown]:
        columns = zip(turns.tables, turns.observations, turns.legal, turns.names, strict=True)
        for table, observation, legal, names in columns:
            view = self._views[table]
            view.observation = observation
            view.legal = tuple(map(Action, varints.unpack(legal), names.names))
            yield table, view

    def _seat(self, table: int) -> Bot:
        """Makes a table's instance. That waits for its turn, whose fault any failure then is."""
        bot = self._bot()
        bot.on_start(self._views[table])
        self._bots[table] = bot
        return bot

    def _act(self, shown: Iterator[Shown], pause: float) -> list[Any]:
        choices: list[Any] = []
        bots = self._bots
        for table, view in shown:
            try:
                choices.append((bots[table] if table in bots else self._seat(table)).act(view))
            except Exception as error:
                self._fail(table, error)
                choices.append(0)
            if monotonic() > pause:
                break
        return choices

    def _act_many(self, shown: list[Shown]) -> list[Any]:
        if not shown:
            return []
        try:
            bots = [self._bots[t] if t in self._bots else self._seat(t) for t, _ in shown]
            choices = list(self._bot.act_many(bots, [view for _, view in shown]))
            if len(choices) != len(shown):
                raise ValueError(f"act_many gave {len(choices)} actions for {len(shown)} views")
        except Exception as error:
            if len(shown) > 1:
                # Only the tables that fail alone should be forfeited.
                return [self._act_many([alone])[0] for alone in shown]
            self._fail(shown[0][0], error)
            return [0]
        return choices

    def _fail(self, table: int, error: Exception) -> None:
        if DEBUG in os.environ:
            raise error
        failure = self._failures[table] = pb.Failure(table=table, text=_report(error))
        if isinstance(error, MemoryError):
            failure.kind = pb.FAILURE_KIND_MEMORY

    def _interpret(self, table: int, choice: Any) -> int:
        view = self._views[table]
        number = _number(choice, view)
        if number is None:
            text = f"act returned {choice!a:.200}, which is not one of view.legal\n"
            self._failures[table] = pb.Failure(table=table, text=text, kind=pb.FAILURE_KIND_ILLEGAL)
        elif not self._actions:
            view._history += [Move(view.seat, action) for action in view.legal if action == number]
        return number or 0

    def _reply(self, tables: list[int], choices: list[Any]) -> pb.PlayRequest:
        if not self._actions or not all(issubclass(t, Action) for t in set(map(type, choices))):
            choices = list(map(self._interpret, tables, choices))
        reply = pb.PlayRequest()
        reply.answers.tables.extend(tables)
        reply.answers.actions.extend(choices)
        # However many fail, the message must stay within the referee's limit.
        room = min(8000, 100_000 // max(len(self._failures), 1))
        for failure in self._failures.values():
            failure.text = failure.text[-room:]
            reply.answers.failures.append(failure)
        self._failures.clear()
        return reply

    def _end(self, end: pb.End) -> None:
        view = self._views[end.table]
        view.unread += end.events
        view.observation = end.observation
        view.legal = ()
        try:
            bot = self._bots[end.table] if end.table in self._bots else self._seat(end.table)
            bot.on_end(view, Outcome(tuple(end.scores), tuple(end.ranks)))
        except Exception as error:
            _report(error)
        del self._views[end.table]
        self._bots.pop(end.table, None)


def _report(error: Exception) -> str:
    """Prints and returns the traceback, from the bot's own code down."""
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    text = text.encode(errors="backslashreplace").decode()
    print(text, end="", file=sys.stderr, flush=True)
    return text


def _number(choice: Any, view: View) -> int | None:
    """The action that `act` meant by what it returned, if any."""
    if isinstance(choice, str):
        return view.find(choice)
    try:
        number = operator.index(choice)
    except TypeError:
        return None
    return number if 0 <= number < 2**32 and not isinstance(choice, bool) else None
