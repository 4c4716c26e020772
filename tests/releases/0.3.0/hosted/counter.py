from spoof import SpoofView

from croupier import Bot, run


class Counter(Bot):
    def act(self, view: SpoofView):
        expected = view.coins + 1.5 * (view.seats - 1)
        view.note(f"I expect {expected}")
        return min(view.legal, key=lambda total: abs(total - expected))


if __name__ == "__main__":
    run(Counter)
