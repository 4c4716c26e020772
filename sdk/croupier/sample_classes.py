"""The sample bots that are written in Python, as classes for `croupier.local`."""

import runpy
from functools import cache
from pathlib import Path

from croupier.bot import Bot

_PACKAGES = Path(__file__).resolve().parent.parent
_FOLDERS = (_PACKAGES / "referee" / "sample_bots", _PACKAGES.parent / "sample_bots")
"""Where they are once installed, and in a checkout."""


@cache
def sample_class(name: str) -> type[Bot]:
    """For a name such as `sample:random`. Raises ValueError."""
    files = {f"sample:{f.parent.name}": f for folder in _FOLDERS for f in folder.glob("*/bot.py")}
    if name not in files:
        raise ValueError(f"expected a Bot or one of {', '.join(sorted(files))}, got {name!r}")
    defined = runpy.run_path(str(files[name]), run_name=name).values()
    *_, bot = (each for each in defined if isinstance(each, type) and issubclass(each, Bot))
    return bot
