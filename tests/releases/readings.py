"""What a user sees of a data folder. A release keeps these, and later ones must give them too."""

import csv
import json

from typer.testing import CliRunner

from referee.cli.main import app


def printed(*args):
    """A command's stdout. It runs in this process, which saves most of a second."""
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def read(command, data):
    """The rows of a command's CSV, or else its lines of JSON."""
    lines = printed(*command.split(), "--data", data).splitlines()
    return list(csv.DictReader(lines) if "csv" in command else map(json.loads, lines))
