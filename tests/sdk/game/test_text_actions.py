"""Games with text turns, in the test kit and in matches within one process."""

import subprocess
import sys

import pytest

from croupier import Bot
from croupier.game import IllegalAction
from croupier.games.registry import find_game
from croupier.local import play
from croupier.testing import GameFlaw, check_game
from croupier.view import Action, View
from tests.games.fleet import EXAMPLE, FLEET
from tests.harness import croupier


class Stubborn(Bot):
    def act(self, view):
        assert view.legal is None and [move.action for move in view.history] in ([], ["{}"])
        return {} if view.refusal else "full ahead"


def test_a_refusal_is_shown_to_the_bot_while_it_has_tries_and_then_raised():
    assert len(play(FLEET, [Stubborn] * 2, options={"tries": 2, "rounds": 2}, matches=3)) == 3
    with pytest.raises(IllegalAction, match="expected a JSON object"):
        play(FLEET, [Stubborn] * 2)


def test_samples_are_played_by_name():
    outcomes = play("commit", ["sample:keeper", "sample:random"], matches=100)
    assert sum(outcome.scores[0] for outcome in outcomes) > 0
    with pytest.raises(ValueError, match="sample:random"):
        play("commit", ["sample:cpp"] * 2)


def test_the_example_passes_the_kit():
    assert check_game(find_game(FLEET), secrets=False, matches=3).moves > 100


@pytest.mark.parametrize(
    ("old", "new", "flaw"),
    [
        ("except (ValueError, RecursionError)", "except KeyError", "must raise IllegalAction"),
        ("        try:\n", "        self.gold[seat] += 1\n        try:\n", "changed the state"),
        ('return "{}"', 'return "stay"', "refuses its own default"),
    ],
)
def test_the_kit_finds_a_game_that_mishandles_text(tmp_path, old, new, flaw):
    (tmp_path / "flawed.py").write_text((EXAMPLE / "fleet.py").read_text().replace(old, new))
    with pytest.raises(GameFlaw, match=flaw):
        check_game(find_game(str(tmp_path / "flawed.py")), secrets=False, matches=1)


def test_a_view_in_words_shortens_its_actions_and_lines_up_a_board():
    view = View(0, 2, {})
    view.observation, view.legal = b"x.o\n.x.", tuple(Action(n, f"a{n}") for n in range(5000))
    assert "observation:\nx.o\n.x.\n" in str(view)
    assert str(view).endswith("a199 ... and 4,800 more")


def test_the_game_template_passes_its_own_test_and_plays(tmp_path):
    croupier("new", "prizes", "--game-template", cwd=tmp_path)
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / "prizes", check=True)
    told = croupier("play", "./game.py", "./bot.py", cwd=tmp_path / "prizes").stdout
    assert "score" in told and "forfeits" not in told
