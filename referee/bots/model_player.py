"""The code of every `model:NAME`."""

from croupier import run
from croupier.llm.player import ModelPlayer

if __name__ == "__main__":
    run(ModelPlayer)
