from collections import Counter

import numpy as np
import pytest

from referee.formats.contract import Pause
from referee.formats.registry import make_format
from tests.rigs.simulated_league import SimulatedLeague


@pytest.mark.parametrize(("bots", "seats"), [(6, 2), (9, 5), (40, 8)])
def test_challengers_meet_the_same_opponents_from_every_seat(bots, seats):
    gauntlet = make_format("gauntlet", {"challengers": ["bot2", "bot4"]})
    league = SimulatedLeague([0] * bots, seats, 800).run(gauntlet)
    lineups = league.lineups
    assert (np.isin(lineups, [2, 4]).sum(axis=1) == 1).all()
    met = [Counter(lineups[(lineups == v).any(axis=1)].ravel().tolist()) for v in (2, 4)]
    assert met[0].pop(2) == met[1].pop(4) == 400
    assert met[0] == met[1]
    assert max(met[0].values()) - min(met[0].values()) <= 2
    assert set((lineups == 2).sum(axis=0)) == {400 // seats}


def test_the_first_bot_is_the_challenger_even_after_it_is_edited():
    league = SimulatedLeague([0] * 5, 2, 10)
    league.field.pop()
    league.run(make_format("gauntlet", {}))
    league.withdraw(1)
    league.matches = 20
    assert league.ask(make_format("gauntlet", {})) is Pause.DONE

    league.field.append(5)
    league.names[5] = "bot1"
    assert league.run(make_format("gauntlet", {})).tally.played_by([1, 5]).tolist() == [10, 10]


def test_a_served_gauntlet_waits_for_its_challenger():
    assert (
        SimulatedLeague([0] * 3, 2, None).ask(make_format("gauntlet", {"challengers": "late"}))
        is Pause.WAIT
    )
