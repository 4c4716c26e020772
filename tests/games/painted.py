"""A game of one move each, whose picture and rules try to run a script and to fetch an image."""

from croupier.game import Game, State

PICTURE = """<svg viewBox="0 0 2 1" onload="alert(1)"><script>alert(2)</script>
<image href="/fetched-by-a-picture"/><rect width="2" height="1" fill="#f00"/>
<rect data-action="1" x="1" width="1" height="1" fill="none" onclick="alert(3)"/></svg>"""


class PaintedState(State):
    def __init__(self):
        self.acting, self.chosen = (0,), []

    def legal(self, seat):
        return range(100)

    def apply(self, seat, action):
        self.chosen.append(action)
        self.acting = () if seat else (1,)

    def scores(self):
        return self.chosen

    def observation(self, seat):
        return f"<b>chosen</b>\n{self.chosen}".encode()

    def picture(self, seat):
        return PICTURE


class Painted(Game):
    name = "painted"
    seat_range = range(2, 3)
    rules = "# Choosing\n\nThe *higher* wins. <script>alert(4)</script> ![](/fetched-by-the-rules)"

    def start(self, chance):
        return PaintedState()
