"""Where Croupier keeps what it can make again. The referee and a bot must agree on it."""

import os
from pathlib import Path


def default_cache() -> Path:
    named = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (named if named.is_absolute() else Path.home() / ".cache") / "croupier"
