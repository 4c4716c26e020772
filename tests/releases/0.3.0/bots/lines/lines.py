import json
import os
import sys

KEYS = "legal seat seats history game options params table seed random time_left per_move ended"
CARD_KEYS = "hand hand_sizes scores deal dealer"

assert os.path.exists("mark") and int(os.environ["CROUPIER_MEMORY"]) > 0
for line in sys.stdin:
    turn = json.loads(line)
    own = {"schweller": "trick", "commit": "run"}[turn["game"]]
    assert turn.keys() >= {*KEYS.split(), *CARD_KEYS.split(), own}
    assert all(end.keys() >= {"table", "seat", "scores", "ranks"} for end in turn["ended"])
    assert all(seat < turn["seats"] and name.isalnum() for seat, name in turn["history"])
    assert turn["tensor"] and len(turn["legal_numbers"]) == len(turn["legal"])
    cards = [name for name in turn["legal"] if name in turn["hand"]]
    print(cards[turn["random"] % len(cards)], flush=True)
