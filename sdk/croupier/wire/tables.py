"""The tables of one bot process: turns come in, the bot's code runs, answers go out."""

import json
import operator
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING, Any, ClassVar, cast

from croupier.awaiting import finish, is_async
from croupier.bot import Bot, Outcome
from croupier.game import IllegalAction
from croupier.game.text_actions import text_of
from croupier.games.registry import find_view
from croupier.v1 import referee_pb2 as pb
from croupier.view import Action, Deadline, Move, OutOfTimeError, View
from croupier.wire import varints
from croupier.wire.client import NAMES_REMEMBERED
from croupier.wire.hot_loop import Place, add_to_history, show_events, show_observations
from croupier.wire.replies import replies
from croupier.wire.waiting_referee import DEBUG

if TYPE_CHECKING:
    from croupier.wire.in_flight import InFlight

_ASYNC_CONCURRENCY = 32
_action = lru_cache(maxsize=2**14)(Action)

Send = Callable[[pb.PlayRequest], None]


class LooksAhead(Bot):
    """For the stdio bridge, which passes a message's turns on together and answers them singly."""

    sees_ahead: ClassVar[bool] = False

    @classmethod
    def see_ahead(cls, bots: Sequence[Any], views: Sequence[View]) -> None:
        """Once `sees_ahead` is set, it is told of the turns that `act` is about to be given."""


class OpenTables:
    def __init__(self, bot: type[Bot], welcome: pb.Welcome) -> None:
        self._bot = bot
        self._welcome = welcome
        self._options = json.loads(welcome.options_json)
        self._batches = (
            getattr(bot.act_many, "__func__", None) is not vars(Bot)["act_many"].__func__
        )
        self._deadline = Deadline()
        self._deadline.per_move = welcome.per_move
        self._places: dict[int, Place] = {}
        self._failures: dict[int, pb.Failure] = {}
        self._notes: dict[View, str] = {}
        self._view_class, actions = find_view(welcome.game)
        self._actions = actions or tuple(Action(*pair) for pair in enumerate(welcome.action_names))
        self._action_types = frozenset(map(type, self._actions))
        self._named: list[dict[int, Action]] = [{} for _ in range(welcome.seats)]
        """In a game told in observations: each seat's actions, as they were last named."""
        self._in_flight: InFlight[Place] | None = None

    def allow_concurrency(self) -> int:
        """Call it after `setup`. Gives the turns that the bot works on at once, or 0 for one."""
        bot, awaits = self._bot, is_async(self._bot.act)
        at_once = bot.concurrency or (_ASYNC_CONCURRENCY if awaits else 0)
        if not self._batches and (awaits or at_once > 1):
            from croupier.wire.in_flight import InFlight

            self._in_flight = InFlight(self._await_at if awaits else self._act_at, at_once)
        return at_once

    def answer(self, turns: pb.Turns, send: Send) -> None:
        """Answers a message, in parts if it takes long, since the clock gains only on arrival."""
        self._deadline.at = monotonic() + turns.time_left
        for start in turns.starts:
            view = self._view_class(
                start.seat, self._welcome.seats, self._options, start.seed, self._deadline
            )
            view._notes = self._notes
            self._places[start.table] = Place(start.table, view, start.params_json)
        tables, ends = turns.tables[:], deque(turns.ends)
        waiting = self._unpack(turns, list(map(self._places.__getitem__, tables)))
        if issubclass(self._bot, LooksAhead) and self._bot.sees_ahead and tables:
            waiting = self._announce(self._bot, list(waiting))
        while tables or ends:
            pause = monotonic() + (self._deadline.at - monotonic()) / 4
            if self._in_flight:
                choices = self._act_at_once(self._in_flight, waiting, pause)
            elif self._batches:
                choices = self._act_many(list(waiting))
            else:
                choices = self._act(waiting, pause)
            answered = tables[: len(choices)]
            notes = self._take_notes(answered)
            *full, reply = replies(answered, choices, self._failures, notes, bool(turns.text_turns))
            self._failures.clear()
            for each in full:
                send(each)
            del tables[: len(choices)]
            done = len(choices)
            while ends and not tables and (not done or monotonic() < pause):
                self._end(ends.popleft())
                done += 1
            reply.answers.ended = done - len(choices)
            send(reply)
            gained = self._deadline.at + done * self._welcome.per_move
            self._deadline.at = min(gained, monotonic() + self._welcome.bank)

    def _unpack(self, turns: pb.Turns, places: list[Place]) -> Iterator[Place]:
        numbers: list[Any] = turns.legal[:]
        if not b"".join(numbers).isascii():
            numbers = list(map(varints.unpack, numbers))
        if self._actions:
            return show_events(places, turns.events[:], numbers, self._actions)
        for turn in turns.text_turns:
            refusal = turn.refusal if turn.HasField("refusal") else None
            self._places[turn.table].view._open_text_turn(turn.default_action, refusal)
        if turns.names:
            return map(self._show_named, places, turns.observations, numbers, turns.names)
        return show_observations(places, turns.observations[:], numbers, self._named)

    def _show_named(
        self, place: Place, observation: bytes, numbers: Sequence[int], named: pb.Names
    ) -> Place:
        view, legal = place.view, tuple(map(_action, numbers, named.names[:]))
        view.observation, view.legal = observation, legal or None
        self._named[view.seat].update({int(a): a for a in legal if a < NAMES_REMEMBERED})
        return place

    def _new_bot(self, place: Place) -> Bot:
        if not place.params:
            return self._bot()
        bot: Any = self._bot.__new__(self._bot)
        bot.params = json.loads(place.params)  # Before __init__, which may read them.
        bot.__init__()
        return cast(Bot, bot)

    def _announce(self, bot: type[LooksAhead], shown: list[Place]) -> Iterator[Place]:
        bot.see_ahead(list(map(self._bot_at, shown)), [place.view for place in shown])
        return iter(shown)

    def _bot_at(self, place: Place) -> Bot:
        """An instance is not made before its turn, whose fault any failure then is."""
        if place.bot is None:
            bot = self._new_bot(place)
            finish(bot.on_start(place.view))
            place.bot = bot
        return place.bot

    def _act(self, waiting: Iterator[Place], pause: float) -> list[int | str]:
        choices: list[int | str] = []
        plain = self._action_types
        for place in waiting:
            view, bot = place.view, place.bot
            try:
                if bot is None:
                    bot = self._bot_at(place)
                choice: Any = bot.act(view)
                choices.append(choice if type(choice) in plain else self._interpret(place, choice))
            except Exception as error:
                self._fail(place.table, error)
                choices.append(0)
            view.legal = ()  # Freeing it at the next turn would mean fetching it from memory.
            if monotonic() > pause:
                break
        return choices

    def _act_at(self, place: Place) -> Any:
        return self._bot_at(place).act(place.view)

    async def _await_at(self, place: Place) -> Any:
        if place.bot is None:
            bot: Any = self._new_bot(place)
            if is_async(bot.on_start):
                await bot.on_start(place.view)
            else:
                bot.on_start(place.view)
            place.bot = bot
        return await self._act_at(place)

    def _act_at_once(
        self, in_flight: "InFlight[Place]", waiting: Iterator[Place], pause: float
    ) -> list[int | str]:
        choices: list[int | str] = []
        for place, acted in in_flight.take(list(waiting), pause):
            try:
                choices.append(self._interpret(place, acted.result()))
            except Exception as error:
                self._fail(place.table, error)
                choices.append(0)
        return choices

    def _act_many(self, shown: list[Place]) -> list[int | str]:
        if not shown:
            return []
        try:
            bots = list(map(self._bot_at, shown))
            views = [place.view for place in shown]
            choices: list[Any] = list(finish(self._bot.act_many(bots, views)))
            if len(choices) != len(shown):
                raise ValueError(f"act_many gave {len(choices)} actions for {len(shown)} views")
        except Exception as error:
            if len(shown) > 1:
                # Only the tables that fail alone should be forfeited.
                for place in shown:
                    self._notes.pop(place.view, None)
                return [self._act_many([alone])[0] for alone in shown]
            self._fail(shown[0].table, error)
            return [0]
        if self._action_types.issuperset(map(type, choices)):
            return choices
        return list(map(self._interpret, shown, choices))

    def _fail(self, table: int, error: Exception) -> None:
        if DEBUG in os.environ:
            raise error
        failure = self._failures[table] = pb.Failure(table=table, text=_report(error))
        if isinstance(error, MemoryError):
            failure.kind = pb.FAILURE_KIND_MEMORY
        elif isinstance(error, IllegalAction):
            failure.kind = pb.FAILURE_KIND_ILLEGAL
        elif isinstance(error, OutOfTimeError):
            failure.kind = pb.FAILURE_KIND_TIMEOUT

    def _interpret(self, place: Place, choice: Any) -> int | str:
        view = place.view
        if not self._actions and add_to_history(view, choice):
            return cast(int, choice)
        try:
            action = text_of(choice) if view.legal is None else _number(choice, view)
        except IllegalAction as error:
            kind = pb.FAILURE_KIND_ILLEGAL
            self._failures[place.table] = pb.Failure(
                table=place.table, text=f"{error}\n", kind=kind
            )
            return 0
        if view.legal is None:
            view._history.append(Move(view.seat, action))
        elif not self._actions and action in view.legal:
            view._history.append(Move(view.seat, view.legal[view.legal.index(action)]))
        return action

    def _take_notes(self, tables: list[int]) -> dict[int, str]:
        if not self._notes:
            return {}
        views = ((table, self._places[table].view) for table in tables)
        return {table: self._notes.pop(view) for table, view in views if view in self._notes}

    def _end(self, end: pb.End) -> None:
        place = self._places.pop(end.table)
        view = place.view
        view.unread += end.events
        view.observation = end.observation
        view.legal = ()
        try:
            outcome = Outcome(tuple(end.scores[:]), tuple(end.ranks[:]))
            finish(self._bot_at(place).on_end(view, outcome))
        except Exception as error:
            _report(error)
        self._notes.pop(view, None)  # It belongs to no move.


def _report(error: Exception) -> str:
    """Prints and returns the traceback, from the bot's own code down."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    text = text.encode(errors="backslashreplace").decode()
    print(text, end="", file=sys.stderr, flush=True)
    return text


def _number(choice: Any, view: View) -> int:
    """The action that `act` meant by what it returned. Raises IllegalAction."""
    if type(choice) is Action and 0 <= choice < 2**32:
        return choice
    number: int | None = None
    if isinstance(choice, str):
        number = view.find(choice)
    elif not isinstance(choice, bool):
        with suppress(TypeError):
            number = operator.index(choice)
    if number is None or not 0 <= number < 2**32:
        raise IllegalAction(f"act returned {choice!a:.200}, which is not one of view.legal")
    return number
