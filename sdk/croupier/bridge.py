"""`python -m croupier.bridge COMMAND...` plays for a bot that speaks lines of JSON."""

from croupier.wire.stdio import main

if __name__ == "__main__":
    main()
