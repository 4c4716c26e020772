"""`croupier serve`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options

if TYPE_CHECKING:
    from referee.store.store import Store


def serve(
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.yaml", show_default=False)],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8750,
    trusted: Annotated[
        bool,
        typer.Option("--trusted", help="All bots are trusted: allow a seed, or no sandbox."),
    ] = False,
    data: options.NewData = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
) -> None:
    """Host a league to which entrants send their bots.

    It plays until it is stopped, and the same command carries on.
    """
    from referee.app.league_run import RunOptions, open_run
    from referee.cli.interruptions import interruptions
    from referee.cli.terminal import say, show_log
    from referee.league.opening import with_seats_played
    from referee.server.app import create_app
    from referee.server.hosting import hosted, read_hosted_league
    from referee.server.listening import listen, serving
    from referee.server.organiser_files import announced

    show_log()
    league = read_hosted_league(file, trusted)
    folder = data or options.DATA_ROOT / league.settings.name
    league = with_seats_played(league, folder, lambda n: read_hosted_league(file, trusted, n))
    with (
        suppress(KeyboardInterrupt),
        interruptions(at_once=True) as interrupted,
        listen(host, port) as listener,
        open_run(league, folder, RunOptions(workers, ray)) as run,
        hosted(run.store, run.metrics, run.hidden) as site,
        serving(create_app(site), listener) as address,
        announced(folder, address),
    ):
        _welcome(run.store, address, listener.getsockname()[0], named=data is not None)
        run.host(interrupted.should_stop)
    say("Stopped. Everything is kept: run the same command to go on.")


def _welcome(store: "Store", address: str, host: str, named: bool) -> None:
    import shlex
    from ipaddress import ip_address

    from referee.cli.terminal import say

    settings = store.settings
    where = f" --data {shlex.quote(str(store.folder))}" if named else ""
    say(f"Serving {settings.name} at {address}", "bold")
    say(f"It is {store.fact('game')} for {settings.seats} seats. Results go to {store.folder}.")
    if settings.hosting.closes:
        say(f"Entries close at {settings.hosting.closes}.")
    say(f"Issue a token with: croupier admin token NAME{where}")
    if store.fact("paused"):
        say(f"Play is paused. To go on: croupier admin resume{where}", "yellow")
    if not ip_address(host).is_loopback:
        say(
            f"It listens on {host} without TLS, so tokens cross the network unencrypted unless "
            "a proxy in front of it adds TLS.",
            "yellow",
        )
