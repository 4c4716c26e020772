import pytest

from referee.bots.hints import hint

NODE = pytest.mark.needs("node")


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("bot.py", "import torchh", "imports torchh, which is not installed"),
        ("bot.py", "from json import Bott", "imports Bott from json"),
        ("bot.py", "x = 1\nif x\n  pass", "Syntax error in bot.py, line 2: expected ':'"),
        ("bot.py", "if 1:\npass", "Syntax error in bot.py, line 2: expected an indented block"),
        ("bot.py", "open('weights.npz')", "opens weights.npz"),
        ("bot.py", "\n\nprnt(1)", "bot.py, line 3 raised NameError: name 'prnt' is not defined"),
        ("bot.py", "import json\njson.loads('')", "bot.py, line 2 raised json.decoder.JSONDecode"),
        ("bot.yaml", "run: rubyy bot.rb", "calls rubyy"),
        ("bot.yaml", "run: cd . && rubyy bot.rb", "calls rubyy"),
        pytest.param("bot.js", "require('lodashh')", "loads lodashh", marks=NODE),
        pytest.param("bot.js", "\nlet = = 1", "Syntax error in bot.js, line 2", marks=NODE),
    ],
)
def test_a_failed_start_is_put_in_plain_words(node, name, source, expected):
    assert expected in hint(node.output({name: source}))


def test_other_output_gets_no_hint():
    assert hint(b"thinking\xff...\n") is None


def test_a_hint_holds_nothing_that_a_terminal_would_obey():
    assert hint("Cannot find module 'a\x1b[2J'").isprintable()
