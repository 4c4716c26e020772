"""Sends each ship towards the nearest chest that no other of its ships is after."""

from croupier import Bot, run


class Nearest(Bot):
    def act(self, view):
        sea = view.describe()
        chests, orders = sea["chests"], {}
        for ship, (x, y) in sea["ships"][view.seat].items():
            if chests:
                chests.sort(key=lambda chest: abs(chest[0] - x) + abs(chest[1] - y))
                to_x, to_y = chests.pop(0)
                orders[ship] = "E" if to_x > x else "W" if to_x < x else "S" if to_y > y else "N"
                view.note(f"{ship} heads for {to_x}, {to_y}")
        return orders


if __name__ == "__main__":
    run(Nearest)
