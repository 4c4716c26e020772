"""Whose fault it was, when a referee has failed a seat or has failed itself.

A referee says only that a seat failed, and goes by the wall clock. So it is run again on the
recorded answers, to see whether it would have said so on a quiet machine, or without one answer.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from threading import Event
from typing import NamedTuple

from referee.config.quantities import show_bytes
from referee.domain.result import FAILED_ON_ANSWER, FaultKind
from referee.sandbox.process import CLEAN_EXIT
from referee.worker.command.players import Cue, StandIn
from referee.worker.command.referee_process import Deal, Referee
from referee.worker.command.seat_line import MOST_SAID, SeatLine
from referee.worker.command.sitting import Sitting
from referee.worker.commands import Failure

LATE = Failure(FaultKind.TIMEOUT, "did not answer in the time that the referee allows")
REFUSED = Failure(FaultKind.ILLEGAL, "the referee refused its answer")
_KEPT_WAITING = Failure(FaultKind.TIMEOUT, "kept the referee waiting past the game's deadline")
_FLOODED = Failure(FaultKind.PROTOCOL, f"wrote more than {show_bytes(MOST_SAID)}")
_DYING_SECONDS = 2.0
_GRACE = 0.25
"""Of its own time, for a late bot to answer after all. It also gets back its waits for a CPU."""
_UNBOOKED = 1.0
"""The kernel books a wait only when it ends, so a bot that has used no CPU may still be in one."""
_LEEWAY = 0.005
"""A turn's time is known only to so much."""
_MATCH_CLOCK = 0.25
"""No referee that has one clock for the whole match allows less."""
_RERUNS, _QUIET_RERUNS = 6, 2
"""A rerun can be held up too, so it takes more of them on a busy machine."""
_TELLING_DELAY = 0.01
_TELLING_SHARE = 0.1
SLOW = 0.02
"""No referee calls a quicker answer late."""


class Ruling(NamedTuple):
    faults: dict[int, Failure]
    doubted: dict[int, Failure]
    """Faults that may be the machine's doing, for which the match should be played again."""
    was_starved: bool = False
    """Whether a doubted seat spent a good part of its time waiting for a CPU."""
    was_cut_short: bool = False
    """Whether the referee reported no fault, but would have played on, on a quiet machine."""


@contextmanager
def rerun(
    referee: Referee, deal: Deal, scripts: Sequence[Sequence[Cue]], stop: Event
) -> Iterator[Sitting]:
    """The match, with a stand-in for each bot."""
    with ExitStack() as held:
        players = [held.enter_context(closing(StandIn(script))) for script in scripts]
        sitting = held.enter_context(Sitting(referee, deal, players, stop))
        sitting.play()
        yield sitting


def rule_on(sitting: Sitting) -> Ruling:
    """The players must still be there."""
    outcome, was_starved = sitting.outcome, False
    faults, doubted = dict[int, Failure](), dict[int, Failure]()
    has_result = not isinstance(outcome, str)
    failed = set() if isinstance(outcome, str) else outcome.failed
    for line in sitting.lines:
        is_suspect = line.seat in failed or not has_result
        if line.seat in failed and line.seat not in sitting.kept_waiting:
            _let_finish(sitting, line)
        if failure := _own_failure(line, is_suspect):
            faults[line.seat] = failure
        elif is_suspect and line.seat in sitting.kept_waiting:
            faults[line.seat] = _KEPT_WAITING
    for line in sitting.lines:
        if line.seat in failed and line.seat not in faults:
            failure, is_sure = _refereed_failure(sitting, line)
            (faults if is_sure else doubted)[line.seat] = failure
            was_starved |= not is_sure and _excuses(sitting, line, failure)
    if not (has_result or faults) and (seat := _crasher(sitting)) is not None:
        faults[seat] = Failure(FaultKind.ILLEGAL, FAILED_ON_ANSWER, sitting.output)
    if has_result and not (faults or doubted) and _was_cut_short(sitting):
        return Ruling({}, {}, any(map(_was_starved, sitting.lines)), was_cut_short=True)
    return Ruling(faults, doubted, was_starved)


def _was_cut_short(sitting: Sitting) -> bool:
    """Some referees put a late bot out and give it a usual score, above all if both are late."""
    if len(sitting.turns) < 2:
        return False
    for line in sitting.lines:
        if line.owes_answer and not line.player.awaits_input():
            _let_finish(sitting, line)
    ended_late = any(map(_ended_late, sitting.lines))
    if not sitting.referee.file.is_seeded:
        return ended_late
    # The referee's own waits cannot be timed, but on a busy machine it has them too.
    if not (ended_late or was_busy(sitting) or sitting.board.longest_stall > SLOW):
        return False
    scripts = [
        [turn.cue(turn.seconds - _LEEWAY if turn is line.last_turn else 0) for turn in line.turns]
        for line in sitting.lines
    ]
    told = sum(map(_lines_told, sitting.lines))
    for _ in range(2):  # A rerun may be cut shorter still.
        with rerun(sitting.referee, sitting.deal, scripts, sitting.stop) as again:
            if not began_alike(sitting.lines, again.lines):
                return ended_late
            if (more := sum(map(_lines_told, again.lines)) - told) >= 0:
                return more > 0
    return ended_late


def _ended_late(line: SeatLine) -> bool:
    """Whether delays made its last turn longer than any that the referee had allowed it."""
    if (last := line.last_turn) is None or last is line.turns[0]:
        return False
    return last.delay > _LEEWAY and last.seconds + last.delay > _longest_allowed(line)


def _let_finish(sitting: Sitting, line: SeatLine) -> None:
    """To learn how long a late bot needed."""
    if not line.turns:
        return
    allowed = line.own_seconds() + _GRACE + sum(turn.waited for turn in line.turns)
    # The first of several lines is no whole answer, so even one that has answered gets a moment.
    sitting.pass_on(_GRACE, lambda: line.has_hung_up or line.player.awaits_input())
    sitting.pass_on(SLOW, lambda: False)

    def has_had_its_time() -> bool:
        return line.own_seconds() > allowed + _UNBOOKED or line.turns[-1].cpu > allowed

    sitting.pass_on(
        sitting.referee.file.timeout, lambda: not line.owes_answer or has_had_its_time()
    )


def _own_failure(line: SeatLine, is_suspect: bool) -> Failure | None:
    """Bots are written to be killed, and how one takes the end of its input is no fault."""
    if line.said > MOST_SAID:
        return _FLOODED
    left_owing = is_suspect and not (line.last_turn and line.last_turn.output)
    if not (line.left_early or (line.has_hung_up and left_owing)):
        return None
    ending = line.player.ending(_DYING_SECONDS)
    if ending is None or ending == CLEAN_EXIT:
        # A solver may end once it has answered, and any bot once the referee has gone.
        left_mid_turn = left_owing and line.left_early and line.last_turn is not None
        return Failure.of(CLEAN_EXIT) if left_mid_turn else None
    was_cut_off = not line.left_early and not line.last_turn
    return None if was_cut_off else Failure.of(ending)


def _refereed_failure(sitting: Sitting, line: SeatLine) -> tuple[Failure, bool]:
    """For a seat that the referee failed: what it seems to be, and whether that is sure."""
    last = line.last_turn
    if last and not last.output and not line.has_hung_up:
        return LATE, True
    is_slowest = last is not None and last.seconds > _longest_allowed(line)
    guess = LATE if last is None or is_slowest or _ended_late(line) else REFUSED
    if sitting.referee.file.is_seeded:
        for script, failure in _timings(sitting, line):
            if (again := _fails_again(sitting, line, script)) is None:
                break
            if again:
                return failure, True
        else:
            return guess, False
    delay = max([sitting.board.longest_stall, *(turn.waited for turn in line.turns)])
    return guess, delay < _TELLING_DELAY


def _longest_allowed(line: SeatLine) -> float:
    """Of its turns before the last. Referees allow more for the first."""
    last = line.last_turn
    return max([SLOW, *(t.seconds + t.delay for t in line.turns[1:] if t.input and t is not last)])


def _timings(sitting: Sitting, line: SeatLine) -> Iterator[tuple[list[Cue], Failure]]:
    """Ways to give a seat's answers again, each with what it shows if the seat still fails."""
    yield [turn.cue() for turn in line.turns], REFUSED
    if (last := line.last_turn) is None:
        return
    # A rerun will be held up about as the match was, so it is given that much of a start.
    seconds = max(last.seconds - _LEEWAY - max(last.delay, sitting.board.longest_stall), 0)
    if seconds > SLOW:
        yield [turn.cue(seconds if turn is last else 0) for turn in line.turns], LATE
    if sum(turn.seconds for turn in line.turns if turn is not last) > _MATCH_CLOCK:
        yield [turn.cue(seconds if turn is last else turn.seconds) for turn in line.turns], LATE


def _excuses(sitting: Sitting, line: SeatLine, failure: Failure) -> bool:
    """Whether a fault that is in doubt should not stand, however often it comes."""
    if sitting.referee.file.is_seeded and failure is REFUSED:
        # The answer was neither wrong nor slow, so the referee itself must have been held up.
        return _was_starved(line) or sitting.run.booth.times()[1] > SLOW
    return failure is LATE and _was_starved(line)


def _was_starved(line: SeatLine) -> bool:
    """Whether the machine, by holding up the bot or us, added much to the bot's time."""
    return any(
        sum(turn.delay for turn in turns)
        > max(_LEEWAY, _TELLING_SHARE * sum(turn.seconds for turn in turns))
        for turns in ([line.last_turn] if line.last_turn else [], line.turns)
    )


def is_unexplained(line: SeatLine) -> bool:
    """Whether a late answer's time went neither on a CPU nor on a wait that the kernel booked.

    On a busy machine a wait is now and then not booked. A bot that sleeps looks the same,
    but does it again.
    """
    last = line.last_turn
    return last is not None and bool(last.output) and 2 * last.cpu < last.seconds


def was_busy(sitting: Sitting) -> bool:
    """At a seat's first turn it is the referee's start that keeps the core, so that is no sign."""
    later = (turn for line in sitting.lines for turn in line.turns[1:])
    return any(turn.waited > max(SLOW, turn.seconds) for turn in later)


def _scripts(sitting: Sitting, changed: Mapping[int, Sequence[Cue]]) -> list[Sequence[Cue]]:
    return [changed.get(line.seat, [turn.cue() for turn in line.turns]) for line in sitting.lines]


def _lines_told(line: SeatLine) -> int:
    return sum(turn.input.count(b"\n") for turn in line.turns)


def began_alike(first: Sequence[SeatLine], second: Sequence[SeatLine]) -> bool:
    """Whether each seat was first told the same, as far as both were told it."""
    pairs = zip(first, second, strict=True)
    inputs = ((a.turns[0].input, b.turns[0].input) for a, b in pairs if a.turns and b.turns)
    return all(a.startswith(b) or b.startswith(a) for a, b in inputs)


def _fails_again(sitting: Sitting, line: SeatLine, script: Sequence[Cue]) -> bool | None:
    """Whether the seat always fails at the same turn. None if the referee plays another match."""
    scripts, runs, quiet_runs = _scripts(sitting, {line.seat: script}), 0, 0
    while runs < _RERUNS and quiet_runs < _QUIET_RERUNS:
        with rerun(sitting.referee, sitting.deal, scripts, sitting.stop) as again:
            if not began_alike(sitting.lines, again.lines):
                return None
            has_failed = not isinstance(again.outcome, str) and line.seat in again.outcome.failed
            if not has_failed or _lines_told(again.lines[line.seat]) != _lines_told(line):
                return False
            runs, quiet_runs = runs + 1, quiet_runs + (again.board.longest_stall < _TELLING_DELAY)
    return True


def _crasher(sitting: Sitting) -> int | None:
    """The seat without whose last answer the referee would have gone on."""
    if not sitting.referee.file.is_seeded:
        return None
    told = sum(map(_lines_told, sitting.lines))

    def goes_on(changed: Mapping[int, Sequence[Cue]]) -> bool:
        with rerun(
            sitting.referee, sitting.deal, _scripts(sitting, changed), sitting.stop
        ) as again:
            is_clean = not (isinstance(again.outcome, str) or again.outcome.failed)
            return is_clean or sum(map(_lines_told, again.lines)) > told

    answers = [turn for turn in reversed(sitting.turns) if turn.input and turn.output]
    if len(answers) < 2 or goes_on({}):
        return None
    for turn in answers[: len(sitting.lines)]:
        line = sitting.lines[turn.seat]
        # Its own answer before is the likeliest to be legal, and then another seat's.
        others = sorted(answers, key=lambda other: other.seat != turn.seat)
        usual = next((other.output for other in others if other.output != turn.output), None)
        if usual and turn is line.last_turn:
            cues = [each.cue() for each in line.turns]
            at = next(at for at, each in enumerate(line.turns) if each is turn)
            cues[at] = cues[at]._replace(output=bytes(usual))
            if goes_on({turn.seat: cues}):
                return turn.seat
    return None
