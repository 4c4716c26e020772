from spoof import Spoof

from croupier.testing import check_game


def test_it_keeps_the_contract_and_its_secrets():
    check_game(Spoof)
