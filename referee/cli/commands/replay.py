"""`croupier replay`: a recorded match, shown again or fed to a bot."""

from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.game_choice import chosen_data
from referee.domain.errors import BadInputError
from referee.domain.text import printable


def replay(
    match: Annotated[
        str,
        typer.Argument(metavar="MATCH", help="A match's number, a file of records, or an episode."),
    ],
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="Show only what this seat saw, turn by turn.")
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="BOT", help="Feed the seat's turns and seed to this bot.")
    ] = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Feed them to a bot that you start, with its clock off.")
    ] = False,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="One of the bot's params.")
    ] = None,
    data: options.StoredData = None,
    id: Annotated[
        str | None, typer.Option(metavar="N", help="Which match, if the file has several.")
    ] = None,
    game: Annotated[
        Path | None,
        typer.Option(metavar="GAME", help="One of the league's `games`, or the rules' file."),
    ] = None,
    python: options.Python = None,
    sandbox: options.SandboxMode = None,
) -> None:
    """Show a recorded match, or feed a seat's turns to a bot.

    With --into or --wait, the exit status is 1 if the bot differs from the record or fails.
    """
    from referee.cli.matches.narration import print_ranks, tell_match
    from referee.cli.matches.recorded import find_recorded, has_games
    from referee.table.decisions import decisions_of, steps_of

    if into and wait:
        raise BadInputError("Give --into or --wait, not both: with --wait, you start the bot.")
    if game and has_games(match, data):
        data, game = chosen_data(data, str(game)), None
    recorded = find_recorded(match, data, id)
    record, rules = recorded.record, str(game.absolute()) if game else None
    if seat is not None and seat not in range(len(record.seats)):
        raise BadInputError(f"--seat: expected 0 to {len(record.seats) - 1}, got {seat}.")
    if into or wait:
        from referee.cli.matches.replay_into import replay_into
        from referee.config.yaml_tree import read_param

        params = {}
        for text in param or ():
            name, equals, value = text.partition("=")
            if not equals:
                raise BadInputError(f"--param takes NAME=VALUE, such as depth=3, but got {text!r}.")
            params[name.strip()] = read_param(value, "--param")
        same = replay_into(recorded, into, seat, params, rules, sandbox=sandbox, python=python)
        raise typer.Exit(0 if same else 1)

    positions, steps = {}, {}
    if recorded.counts_steps:
        steps = steps_of(record, recorded.rules(rules)[1])
    if seat is not None and record.conversation is not None:
        turns = enumerate(record.conversation)
        positions = {move: turn.input.rstrip() for move, turn in turns if turn.seat == seat}
    elif seat is not None:
        decisions = decisions_of(record, recorded.rules(rules)[1], seat)
        positions = {decision.move: decision.position for decision in decisions}
    told = record.model_dump(exclude_none=True)
    given = next((f", with the {key} {told[key]}" for key in ("input", "seed") if key in told), "")
    print(printable(f"Match {record.id} of {record.game}{given}\n"))
    print(printable("\n".join(tell_match(told, seat, positions, steps))))
    print_ranks(told)
