import pytest

from referee.bots.errors import BuildError
from referee.bots.hints import hint

NODE = pytest.mark.needs("node")


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("bot.py", "import torchh", "imports torchh, which is not installed"),
        ("bot.py", "from json import Bott", "imports Bott from json"),
        ("bot.py", "x = 1\nif x\n  pass", "Syntax error in bot.py, line 2: expected ':'"),
        ("bot.py", "if 1:\npass", "Syntax error in bot.py, line 2: expected an indented block"),
        ("bot.py", "weights_file = None\nopen(weights_file)", "has been given no weights"),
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


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("bot.py", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9')"),
        ("bot.py", "import httpx; httpx.get('http://127.0.0.1:9')"),
        ("bot.py", "import socket; socket.getaddrinfo('no such name', 9)"),
        pytest.param("bot.js", "fetch('http://127.0.0.1:8')", marks=NODE),
    ],
)
def test_a_bot_that_wants_a_network_is_told_that_there_is_none(node, name, source):
    assert node.sandbox.isolated
    assert "In the sandbox a bot and its build have none" in hint(node.output({name: source}))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(
            {"go.mod": "module a", "a.go": 'package main\nimport _ "a.invalid/b"\nfunc main() {}'},
            "go mod vendor",
            marks=pytest.mark.needs("go"),
        ),
        pytest.param(
            {
                "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[dependencies]\nb = "1"',
                "src/main.rs": "fn main() {}",
            },
            "cargo vendor",
            marks=pytest.mark.needs("cargo"),
        ),
        pytest.param(
            {"Bot.java": "import com.google.gson.Gson; class Bot {}"},
            "imports com.google.gson",
            marks=pytest.mark.needs("javac"),
        ),
    ],
)
def test_a_build_that_wants_a_library_is_told_how_to_bring_it(node, files, expected):
    with pytest.raises(BuildError) as raised:
        node.output(files)
    assert expected in hint(raised.value.output)
