"""Sandboxes that stand between runs."""

from contextlib import closing
from dataclasses import replace

import pytest

from referee.config.settings import Limits
from referee.sandbox.booth import Booths
from referee.sandbox.launch import Launch
from referee.sandbox.sandbox import Sandbox


@pytest.fixture
def run(tmp_path):
    """Runs a line for the shell, and gives its booth, how it ended and what it wrote."""
    if not (sandbox := Sandbox.choose("auto")).isolated:
        pytest.skip("there is no sandbox here")

    def run(line, secret=None, seconds=60, **env):
        launch = Launch(("/bin/sh", "-c", line), tmp_path)
        with booths.booth(launch, Limits(memory=2**26), secret=secret) as booth:
            booth.start(replace(launch, env=env))
            ending = booth.wait(seconds)
            return booth, ending and ending.detail, booth.process.tail().decode()

    with closing(Booths(sandbox)) as booths:
        yield run


def test_each_run_has_its_own_environment_output_and_ending(run):
    assert run("echo $word; exit 3", word="first")[1:] == ("exited with status 3", "first\n")
    assert run("exec sleep 600", seconds=0)[1] is None
    assert run("echo [$word]; kill -SEGV $$")[1:] == ("killed by SIGSEGV", "[]\n")


def test_a_sandbox_is_used_again_but_not_for_a_secret_that_it_has_seen(run):
    """One that is slow to settle, as on a busy machine, is given up."""
    booths = [run(":", secret)[0] for secret in range(20)]

    assert len(set(booths)) < 20
    assert run(":", secret=19)[0] is not booths[-1]


@pytest.mark.parametrize("left", ["echo >/tmp/note", "echo >note", "sleep 600 &"])
def test_a_run_finds_nothing_that_the_last_one_left(run, left):
    run(left)

    found = run("cat /tmp/note note 2>/dev/null | wc -l; cat /proc/[0-9]*/comm | grep -c sleep")[2]
    assert found.split() == ["0", "0"]


def test_a_log_in_the_working_folder_does_not_cost_a_new_sandbox(run):
    assert len({run("echo >bot.log")[0] for _ in range(20)}) < 20


@pytest.mark.parametrize("change", ["echo changed >weights", "rm weights", "mv weights other"])
def test_a_run_finds_the_bots_own_files_as_they_were(run, tmp_path, change):
    (tmp_path / "weights").write_text("as built")
    run(change)

    assert run("cat *")[2] == (tmp_path / "weights").read_text() == "as built"
