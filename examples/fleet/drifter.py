"""Sails at random. It needs no SDK: it reads a line of JSON and writes one back."""

import json
import sys

for line in sys.stdin:
    turn = json.loads(line)
    ships = turn["ships"][turn["seat"]]
    orders = {ship: "NESW"[turn["random"] >> 2 * n & 3] for n, ship in enumerate(ships)}
    print(json.dumps({"action": orders, "note": "wherever the wind blows"}), flush=True)
