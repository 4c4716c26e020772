"""Runs first in the sandbox of a bot that has models, and then becomes the bot.

The sandbox has a network of its own, with nothing on it. This opens a port there, and hands the
listening socket to the worker outside. So the bot finds an ordinary HTTP address, and no route.
"""

import os
import signal
import socket
import sys


def main(worker: str, *command: str) -> None:
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        with socket.socket(socket.AF_UNIX) as line:
            line.connect(worker)
            socket.send_fds(line, [b"."], [listener.fileno()])
        os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    # Python ignores these, and the bot would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *command])


if __name__ == "__main__":
    main(*sys.argv[1:])
