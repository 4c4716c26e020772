"""Where the example game with JSON orders is."""

from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "fleet"
FLEET = str(EXAMPLE / "fleet.py")
