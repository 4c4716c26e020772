"""Does what a guide says, block by block. `pytest -s` shows all that the commands print.

- A block whose paragraph ends with a file's name and a colon is saved under that name, or is added
  to the file after the words "end of".
- `sh` is commands, which must succeed unless a comment says "exit status N". `python` is a script.
- `text` is what those last printed. Figures vary, so only its words are looked for.
- `shell` is commands that download, wait or take long. Of Croupier's, only the flags are checked.

Workers run without Ray, which takes longer to start than most guides take to follow, and a model's
provider is a stand-in.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.forking import forked
from tests.harness import croupier, without_ray
from tests.rigs.stand_in_provider import KEY, MODEL, StandInProvider

EXAMPLES = Path(__file__).parents[1] / "examples"
_BLOCK = re.compile(r"(end\s+of\s+)?(?:`([\w./-]+\.\w+)`:)?\n\n```(\w*)\n(.*?)```", re.DOTALL)


class Block(NamedTuple):
    is_added: str
    file: str
    language: str
    text: str


def blocks(page):
    return [Block(*found) for found in _BLOCK.findall(page.read_text())]


def follow(guide, folder):
    (folder / "examples").symlink_to(EXAMPLES)
    with _Reader(folder) as reader:
        for block in blocks(guide):
            reader.read(block)
        assert reader.printed, "it has no commands"


def _commands(text):
    lines = text.replace("\\\n", " ").splitlines()
    return [(line, words) for line in lines if (words := shlex.split(line, comments=True))]


def _words(text):
    return set(re.findall(r"\b[A-Za-z]{3,}\b", text))


class _Reader(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        self.printed = []
        """By each command since the last block of commands began."""
        provider = self.enter_context(StandInProvider())
        self.stand_ins = {
            "https://api.example.com/v1": provider.url,
            "example-mini": MODEL,
            "YOUR_KEY": KEY,
        }

    def read(self, block):
        text = block.text
        for written, real in self.stand_ins.items():
            text = text.replace(written, real)
        if block.language == "sh":
            self.printed = [self._run(line, words) for line, words in _commands(text)]
        elif block.language == "shell":
            self._check_flags(text)
        elif block.file:
            (self.folder / block.file).parent.mkdir(parents=True, exist_ok=True)
            with (self.folder / block.file).open("a" if block.is_added else "w") as file:
                file.write(text)
        elif block.language == "python":
            self.printed = [self._shell(shlex.join(["python", "-c", text]))]
        elif block.language == "text":
            if None not in self.printed:
                assert _words(text) - _words("\n".join(self.printed)) == set(), self.printed
        else:
            pytest.fail(f"No file is named for this block:\n{text}")

    def _check_flags(self, text):
        for _, (program, *words) in _commands(text):
            if program == "croupier":
                croupier(*words, "--help")
        self.printed = [None]

    def _run(self, line, words):
        status = int(found[1]) if (found := re.search(r"#.*exit status (\d)", line)) else 0
        if words[0] == "export":
            variables = self._shell(f"{line}\nenv -0").split("\0")[:-1]
            self.env = dict(variable.split("=", 1) for variable in variables)
            return ""
        if words[:2] == ["croupier", "serve"]:
            printed = self._serve(words[1:])
        elif words[0] == "croupier" and not {">", "|"} & set(words):
            done = croupier(*words[1:], status=status, **self._how())
            printed = done.stderr + done.stdout
        else:
            printed = self._shell(line, status)
        print(f"$ {line}\n{printed}")
        return printed

    def _shell(self, line, status=0):
        how = {"cwd": self.folder, "env": self.env, "capture_output": True, "text": True}
        done = subprocess.run(line, shell=True, check=False, **how)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr + done.stdout

    def _serve(self, args):
        """It runs until the guide ends. A machine with no sandbox needs `--trusted`."""
        serving = forked([*args, "--port", "0", "--trusted"], **self._how())
        process, said = self.enter_context(serving)
        self.callback(process.join, 60)
        self.callback(process.terminate)
        while "admin invite" not in (printed := "".join(said())):
            process.join(0.1)
            assert process.exitcode is None, said()
        self.stand_ins["http://127.0.0.1:8750"] = re.search(r"http://[\d.:]+", printed)[0]
        return printed

    def _how(self):
        return {"cwd": self.folder, "env": self.env, "prepare": without_ray}
