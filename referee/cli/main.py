"""The `croupier` command."""

import importlib
import os
import pkgutil
import sys
from typing import Annotated

import typer

from referee.cli import commands
from referee.model.errors import CroupierError
from referee.model.text import printable

app = typer.Typer(
    name="croupier", no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"croupier {version('croupier')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _croupier(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Run leagues between game-playing bots. To see one, try: croupier demo"""


for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}").register(app)


def main() -> None:
    if sys.platform == "win32":
        sys.exit("Croupier needs Linux or macOS. On Windows, run it under WSL2.")
    # Our sums are small, and a pool of threads for them would take CPU from the bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except CroupierError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(error.exit_status)
