from croupier import Action, Bot, View, run


class Random(Bot):
    def act(self, view: View) -> Action | str:
        if view.legal is None:
            return view.default_action
        return view.rng.choice(view.legal)


if __name__ == "__main__":
    run(Random)
