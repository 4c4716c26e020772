from fleet import Fleet

from croupier.testing import check_game


def test_fleet_keeps_the_contract():
    check_game(Fleet, secrets=False)
