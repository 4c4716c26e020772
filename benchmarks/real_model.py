"""A short league of a model that you serve yourself, and what the model did in it.

python -m benchmarks.real_model http://127.0.0.1:8080/v1 smollm2
"""

import sys
import tempfile
from typing import Any

from referee import League


def play(url: str, model: str, game: str, matches: int, **settings: Any) -> None:
    models = {
        "local": {"url": url, "model": model, "concurrency": 4, "options": {"max_tokens": 48}}
    }
    bots = [{"model": "local", "sweep": {"temperature": [0, 1]}}]
    with (
        tempfile.TemporaryDirectory() as folder,
        League(
            folder,
            game=game,
            matches=matches,
            seed=1,
            models=models,
            bots=bots,
            workers=1,
            **settings,
        ) as league,
    ):
        league.run()
        print(f"\n{game}")
        for row in league.standings():
            print(
                f"  {row.bot}: {row.matches} matches, {row.faults} forfeits, {row.calls} calls, "
                f"{row.illegal_rate:.0%} illegal, {row.tokens:,} tokens, rating {row.rating:.0f}"
            )
        for record in list(league.records())[:3]:
            print("  ", [note["text"] for note in record.get("notes", ())][:2])


if __name__ == "__main__":
    url, model = sys.argv[1:]
    play(url, model, "commit", 8, seats=2, options={"deals": 1})
    play(url, model, "textarena:TicTacToe-v0", 8)
