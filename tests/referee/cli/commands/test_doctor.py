import json
import shutil

import pytest
from typer.testing import CliRunner

from referee.bots.languages.toolchains import toolchains
from referee.cli.main import app


@pytest.fixture(autouse=True)
def look_afresh():
    toolchains.cache_clear()
    yield
    toolchains.cache_clear()


def doctor(*arguments):
    return CliRunner().invoke(app, ["doctor", *arguments])


@pytest.mark.needs("bwrap")
def test_it_reports_a_working_sandbox_as_json():
    result = doctor("--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["isolated"]) == (0, True)
    states = {each["name"]: each["enforced"] for each in report["safeguards"]}
    assert states["isolation"] == states["scratch"] == "yes"


def test_without_bubblewrap_it_fails_and_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = doctor()
    assert result.exit_code == 1
    assert "apt install bubblewrap" in result.stdout
    assert "Run only bots that you trust" in result.stdout


def test_whatever_is_not_enforced_comes_with_a_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("referee.sandbox.cgroups.find_homes", dict)
    found = json.loads(doctor("--json").stdout)["safeguards"]
    lacking = {each["name"] for each in found if each["enforced"] != "yes"}
    assert lacking >= {"isolation", "memory", "processes", "cpu_time"}
    assert lacking == {each["name"] for each in found if each["remedy"]}


@pytest.mark.needs("node")
def test_it_lists_the_toolchains_and_what_to_install(monkeypatch, tmp_path):
    (tmp_path / "node").symlink_to(shutil.which("node"))
    monkeypatch.setenv("PATH", str(tmp_path))
    found = {each["language"]: each for each in json.loads(doctor("--json").stdout)["toolchains"]}
    assert found["Python"]["available"] and found["JavaScript"]["available"]
    assert not found["TypeScript"]["available"]
    assert "esbuild is not installed on this machine. Install esbuild" in doctor().stdout
