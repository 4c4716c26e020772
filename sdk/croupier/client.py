"""A bot process's end of the stream."""

import faulthandler
import gc
import json
import os
import queue
import signal
import sys
from collections.abc import Iterator

from croupier.bot import Bot
from croupier.v1 import referee_pb2 as pb
from croupier.waiting import DEBUG, find_referee

PROTOCOL_VERSION = 1
SERVICE = "croupier.v1.RefereeService"


def spare_the_collector() -> None:
    """Thousands of tables are many small objects, which Python would keep searching for cycles."""
    gc.freeze()
    gc.set_threshold(20_000, *gc.get_threshold()[1:])


def run(bot: type[Bot]) -> None:
    """Connects to the referee that started this process, and plays until it is done."""
    if not (isinstance(bot, type) and issubclass(bot, Bot)):
        raise TypeError(f"run() takes a subclass of Bot, as in run(Mine), but got {bot!r}")
    if not find_referee():
        sys.exit(
            f"A bot is started by a referee. Try: croupier play schweller {sys.argv[0]}\n"
            "To start it yourself, as under a debugger, first run: croupier play schweller --wait"
        )
    # The referee imports this package for the rules alone, and should not load gRPC for that.
    import grpc

    from croupier.seating import Seating

    # Before it kills a bot that has run out of time, the referee asks where it is.
    faulthandler.register(signal.SIGURG, 2, all_threads=False)
    outbox: queue.SimpleQueue[pb.PlayRequest | None] = queue.SimpleQueue()
    hello = pb.Hello(token=os.environ.get("CROUPIER_TOKEN"), protocol_version=PROTOCOL_VERSION)
    outbox.put(pb.PlayRequest(hello=hello))
    options = [("grpc.max_receive_message_length", -1), ("grpc.enable_retries", 0)]
    with grpc.insecure_channel(os.environ["CROUPIER_ADDRESS"], options) as channel:
        play = channel.stream_stream(
            f"/{SERVICE}/Play", pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
        )
        inbox: Iterator[pb.PlayResponse] = play(iter(outbox.get, None))
        try:
            welcome = next(inbox).welcome
            bot.game = welcome.game
            bot.params = json.loads(welcome.params_json)
            seating = Seating(bot, welcome)
            bot.setup()
            spare_the_collector()
            outbox.put(pb.PlayRequest(ready=pb.Ready(max_tables=bot.max_tables)))
            for message in inbox:
                seating.answer(message.turns, outbox.put)
        except grpc.RpcError as error:
            # A referee hangs up abruptly after the last match. Any other bot is dead by then.
            if DEBUG not in os.environ or not bot.game:
                sys.exit(f"The referee has gone: {error.details()}")
        finally:
            outbox.put(None)
