import copy
import json
import resource
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from croupier.games.registry import find_game
from referee.table.verify import Record, WrongRecordError, verify
from tests.harness import AUCTION
from tests.referee.table.at_random import random_record

EXAMPLES = [
    pytest.param(json.loads(line), id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parents[2] / "records").glob("*.jsonl"))
    for number, line in enumerate(path.read_text().splitlines(), 1)
]


def complaint(record, rules=None):
    with pytest.raises(WrongRecordError) as error:
        verify(Record.read(record), rules)
    return str(error.value)


@pytest.fixture
def record():
    return copy.deepcopy(EXAMPLES[1].values[0])


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_is_accepted(example):
    verify(Record.read(example))


def test_the_first_commit_example_opens_with_the_run_from_the_five_of_hearts():
    moves = EXAMPLES[0].values[0]["deals"][0]["moves"]
    run = ["5H", "6H", "7H", "8H", "9H", "TH", "JH", "QH", "KH", "2H", "3H", "4H"]
    assert [card for _, card in moves[:12]] == run


@pytest.mark.parametrize("example", EXAMPLES)
def test_any_one_move_changed_to_a_card_not_held_is_named(example):
    for number, deal in enumerate(example["deals"]):
        for index, (seat, _) in enumerate(deal["moves"]):
            played = {card for _, card in deal["moves"][:index]}
            others = [card for hand in deal["hands"] for card in hand] + deal["aside"]
            wrong = [c for c in others if c not in played and c not in deal["hands"][seat]]
            if wrong:
                changed = copy.deepcopy(example)
                changed["deals"][number]["moves"][index][1] = wrong[0]
                where = f"deal {number + 1}, move {index + 1}: seat {seat} cannot play '{wrong[0]}'"
                assert complaint(changed).startswith(where)


@pytest.mark.parametrize("example", EXAMPLES)
def test_any_one_score_or_rank_changed_is_named(example):
    for seat in range(len(example["seats"])):
        for key in ("scores", "ranks"):
            changed = copy.deepcopy(example)
            changed[key][seat] += 1
            assert complaint(changed).startswith(f"the {key} should be")
        for number in range(len(example["deals"])):
            changed = copy.deepcopy(example)
            changed["deals"][number]["scores"][seat] += 1
            assert complaint(changed).startswith(f"deal {number + 1}: the scores should be")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda r: r["deals"][0]["moves"].pop(), "but the moves end"),
        (lambda r: r["deals"][0]["moves"].append([0, "2C"]), "but more moves follow"),
        (lambda r: r["deals"][0]["moves"][0].__setitem__(0, 0), "seat 1 is to move, not seat 0"),
        (lambda r: r["deals"].pop(), "the match is not over after deal 1"),
        (lambda r: r["deals"].append(r["deals"][0]), "the match is over after deal 2"),
        (lambda r: r["deals"][0].update(dealer=9), "the dealer cannot be '9'"),
        (lambda r: r["deals"][1].update(dealer=0), "deal 2: the dealer should be 1"),
        (lambda r: r["deals"][0]["hands"][0].pop(), "expected 2 hands of 26"),
        (lambda r: r["deals"][0]["hands"][0].__setitem__(0, "2C"), "not one whole pack"),
        (lambda r: r.update(game="comit"), "Did you mean 'commit'?"),
        (lambda r: r.update(game=AUCTION), "there is no game"),
        (lambda r: r.update(options={"ace": "middle"}), "ace must be low or high"),
        (lambda r: r.update(rules_version=99), "version 99 of the rules"),
        (lambda r: r.update(record_version=99), "needs a newer Croupier"),
        (lambda r: r.update(faults=[{"seat": 0, "kind": "crash"}]), "the ranks should be 2, 1"),
        (lambda r: r.update(faults=[{"seat": 2, "kind": "crash"}]), "a fault names a seat"),
        (lambda r: r.pop("seats"), "not a record: seats"),
    ],
)
def test_what_else_is_wrong_is_named(record, change, words):
    change(record)
    assert words in complaint(record)


def test_chance_in_mid_game_is_checked():
    record = random_record(find_game(AUCTION)(3), seed=1)
    assert [seat for seat, _ in record["moves"][:6]] == [None, None, 0, 1, 2, None]
    record["moves"][5][1] = "huge"
    assert complaint(record, find_game(AUCTION)) == "move 6: chance cannot give 'huge'"


STRAYS = [None, -1, 0, 99, 2**64, 0.5, float("nan"), "", "2C", "take", [], [[]], {}, {"a": 1}]


@given(st.data())
def test_a_record_with_any_value_anywhere_is_accepted_or_named_as_wrong(data):
    record = part = copy.deepcopy(data.draw(st.sampled_from(EXAMPLES)).values[0])
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (part[key] and isinstance(part[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        part = part[key]
    part[key] = data.draw(st.sampled_from(STRAYS))
    with suppress(WrongRecordError):
        if (read := Record.read(record)).has_moves:
            verify(read)


@pytest.mark.parametrize("key", ["moves", "deals", "seats", "faults", "notes"])
def test_a_record_of_many_wrong_items_is_refused_in_little_memory(key):
    record = {"game": "commit", "seats": [], "scores": [], "ranks": []} | {key: [0] * 1_000_000}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with pytest.raises(WrongRecordError, match=f"not a record: {key}.0"):
        Record.read(record)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak < 50_000  # In kB.
