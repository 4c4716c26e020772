"""Answers in batches, and raises an error when it is to lead with the queen of spades in hand."""

from croupier import Bot, Card, run


class Clumsy(Bot):
    @classmethod
    def act_many(cls, bots, views):
        for view in views:
            if not view.trick and Card("QS") in view.hand:
                raise ValueError("dropped the cards")
        return [view.legal[0] for view in views]


if __name__ == "__main__":
    run(Clumsy)
