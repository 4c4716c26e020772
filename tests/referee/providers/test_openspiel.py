import json
import random
import statistics

import pytest

from croupier.game import RandomChance, RulesError
from croupier.games.registry import find_game
from croupier.testing import check_game
from referee.domain.errors import BadInputError
from referee.league.file import league_of
from referee.table.chance import KeyedChance
from referee.table.match_log import MatchLog
from referee.table.verify import Record, WrongRecordError, verify
from tests.harness import write_bot
from tests.unrated import play_matches

openspiel = pytest.importorskip("referee.providers.openspiel.game")


def start(name, seats=2, seed=0, **options):
    game = find_game(f"openspiel:{name}")(seats, options, on_trial=True)
    return game.start(RandomChance(random.Random(seed)))


def play(state, *names):
    for name in names:
        seat = state.acting[0]
        state.apply(seat, next(a for a in state.legal(seat) if state.action_name(seat, a) == name))


def test_the_first_seat_at_kuhn_poker_wins_an_eighth_between_random_bots():
    records = play_matches("openspiel:kuhn_poker", ["sample:random"] * 2, 10_000).records
    scores = [record["scores"][0] for record in records]
    error = statistics.stdev(scores) / len(scores) ** 0.5
    assert error < 0.015
    assert statistics.fmean(scores) == pytest.approx(0.125, abs=3 * error)


@pytest.mark.parametrize(
    ("name", "seats", "options"),
    [
        ("leduc_poker", 3, {}),
        ("goofspiel", 2, {"num_cards": 5, "imp_info": True}),
        ("repeated_game", 2, {"stage_game": "matrix_pd", "num_repetitions": 5}),
    ],
)
def test_a_game_is_played_by_bots_that_never_load_openspiel(tmp_path, name, seats, options):
    body = """
        def act(self, view):
            assert "pyspiel" not in sys.modules
            return view.rng.choice(view.legal).name
    """
    bots = [write_bot(tmp_path, "plain", body)] * seats
    played = play_matches(f"openspiel:{name}", bots, 3, options=options)
    assert played.incidents == []
    for record in json.loads(json.dumps(played.records)):
        assert record["options"].items() >= options.items()
        assert None not in record["options"].values()
        verify(Record.read(record))
    record["scores"][0] += 1
    with pytest.raises(WrongRecordError, match="the scores"):
        verify(Record.read(record))


@pytest.mark.parametrize("name", ["kuhn_poker", "goofspiel"])
def test_the_adapter_keeps_the_contract(name):
    check_game(find_game(f"openspiel:{name}"), seats=2, matches=3, secrets=False)


def test_a_seat_is_shown_its_own_card_and_not_the_other():
    shown = {}
    for seed in range(60):
        state = start("kuhn_poker", seed=seed)
        own, other = state._state.history()
        shown.setdefault(own, {})[other] = state.observation(0)
    assert [len(by_other) for by_other in shown.values()] == [2, 2, 2]
    assert len({text for by_other in shown.values() for text in by_other.values()}) == 3


@pytest.mark.parametrize("name", ["goofspiel", "matrix_rps", "oshi_zumo", "markov_soccer"])
def test_a_simultaneous_move_does_not_show_to_a_seat_that_has_yet_to_make_its_own(name):
    state = start(name)
    before = state.observation(1), list(state.legal(1))
    for action in state.legal(0):
        twin = state.copy()
        twin.apply(0, action)
        assert (twin.observation(1), twin.legal(1)) == before


def test_actions_of_one_name_are_told_apart(monkeypatch):
    state = start("tic_tac_toe")
    names = {0: "a\nb", 1: "a b", 2: ""}
    monkeypatch.setattr(
        type(state._state), "action_to_string", lambda _, s, a: names.get(a, str(a))
    )
    assert [state.action_name(0, action) for action in range(4)] == ["a b #0", "a b #1", "#2", "3"]


def test_a_match_that_would_not_end_is_stopped_with_the_returns_so_far(monkeypatch):
    monkeypatch.setattr(openspiel.OpenSpielGame, "most_moves", 4)
    state = start("chess")
    play(state, "Nf3", "Nf6", "Ng1", "Ng8")
    assert (state.acting, state.scores()) == ((), [0, 0])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("mfg_crowd_modelling", "mean-field"),
        ("negotiation", "its own random numbers"),
        ("stones_and_gems", "its own random numbers"),
        ("misere", "wrapper"),
        ("efg_game", "read from a file"),
        ("kuhn", "no game 'kuhn'"),
        ("kuhn_poker(players=3)", "as options"),
    ],
)
def test_a_game_that_cannot_be_run_is_refused_with_the_reason(name, reason):
    with pytest.raises(BadInputError, match=reason):
        league_of([], game=f"openspiel:{name}")


@pytest.mark.parametrize(
    ("name", "seats", "options", "reason"),
    [
        ("chinese_checkers", 5, {}, "cannot be run at 5 seats"),
        ("connect_four", 2, {"rows": 0}, "crashed the interpreter"),
        ("hanabi", 3, {"random_start_player": True}, "random numbers of its own"),
        ("repeated_game", 2, {"stage_game": "nfg_game(filename=mine)"}, "read from a file"),
        ("tic_tac_toe", 3, {}, "exactly 2"),
        ("go", 2, {"board_size": "big"}, "whole number"),
        ("bargaining", 2, {"instances_file": "mine.txt"}, "has no option"),
    ],
)
def test_seats_and_options_that_a_game_cannot_take_are_refused(name, seats, options, reason):
    with pytest.raises(RulesError, match=reason):
        find_game(f"openspiel:{name}")(seats, options)


@pytest.mark.parametrize("name", openspiel.SIMPLE)
def test_a_simple_game_has_the_same_names_and_cards_as_if_openspiel_were_asked(name):
    kind = find_game(f"openspiel:{name}")
    seats = {"bridge": 4, "oh_hell": 3}.get(name, kind.seat_range[0])
    quick, asking = (kind(seats, on_trial=True) for _ in range(2))
    asking.is_simple = False
    for match in range(1 if name == "bridge" else 10):  # Its scoring is slow.
        logs, rng = (
            [MatchLog(KeyedChance(b"secret", match)) for _ in range(2)],
            random.Random(match),
        )
        one, other = quick.start(logs[0]), asking.start(logs[1])
        while one.acting:
            (seat,) = one.acting
            legal = one.legal(seat)
            assert one._action_names(seat, legal) == other._action_names(seat, legal)
            action = rng.choice(legal)
            one.apply(seat, action)
            other.apply(seat, action)
        assert logs[0].moves == logs[1].moves
