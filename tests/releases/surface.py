"""All that this version would promise if it were released, a line for each thing.

`THING = VALUE` is a default, and `THING needs PART` is what a user of the thing must supply.
"""

import importlib
import inspect
import json
import pkgutil
import re
from dataclasses import is_dataclass
from itertools import count
from pathlib import Path

import typer
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

import croupier
import referee
from croupier.games.registry import BUILT_IN
from referee.bots.code_store import store_code
from referee.bots.samples import EARLIER_CODE, sample_folders
from referee.cli.main import app
from referee.config.bot_entry import BotEntry
from referee.config.manifest import Manifest
from referee.config.settings import Settings
from referee.domain.result import FaultKind
from referee.experiments.compare import Comparison
from referee.experiments.verdict import CheckResult
from referee.formats.registry import FORMATS
from referee.league.file import league_of
from referee.league.open_league import open_league
from referee.ratings.sequential import Hypotheses
from tests.harness import WorkersWithoutRay, worker_config
from tests.releases.readings import printed, read

INTERNAL = re.compile(
    r"""
      python\ croupier\.\w*View(\.find|\.unread|\(|\ )
    | python\ croupier\.(Action|Suit)[( ]
    | python\ croupier\.game\.(Game\.actions|Game\.forced_is_secret|State\.events)
    | python\ croupier\.game\.Option\.(accepts|expected)
    | python\ croupier\.testing\.check_game\(max_moves
    | python\ referee\.(Event|Progress)[( ]
    | python\ referee\.Progress\.(?!
        (state|matches|expected|decisions|faults|void|tables|queued|workers|busy)$)
    | key\ league\ (tables\ =|name\ =|needs\ seats)
    | variable\ CROUPIER_(DEBUG|GAME|MODELS|OWN_MODULES|PURE_PYTHON|USER_HOME)$
    | output\ compare\ (?!(verdict|elo|low|high|matches|new|old|against|game|seats)$)
    """,
    re.VERBOSE,
)
"""What can be reached and is not promised, and what reading a league file fills in."""
_FREE_FORM = ("options", "details", "head_to_head", "tags")
"""Objects whose keys are data."""


def surface(data, host, scratch):
    """`data` is the folder of a card game's league in which `clumsy` has had a fault."""
    parts = {
        "python": _python(),
        "command": _commands(typer.main.get_command(app), "croupier"),
        "output": _outputs(data, scratch),
        "key": _keys(),
        "route": _routes(host.anybody.get("/openapi.json")),
        "metric": _metrics(host.site.metrics.render().decode()),
        "variable": _variables(),
        "fault": FaultKind,
        "sample": _samples(scratch.with_name("samples")),
    }
    lines = {f"{kind} {thing}" for kind, things in parts.items() for thing in things}
    return {line for line in lines if not INTERNAL.match(line)}


def _python():
    inner = [found.name for found in pkgutil.walk_packages(croupier.__path__, "croupier.")]
    for module in map(importlib.import_module, ["croupier", *inner, "referee"]):
        for name in getattr(module, "__all__", ()):
            path, thing = f"{module.__name__}.{name}", getattr(module, name)
            yield path
            if inspect.isclass(thing):
                yield from _class(path, thing)
            elif inspect.isfunction(thing):
                yield from _parameters(path, thing)


def _class(path, kind):
    yield from (f"{path} needs {name}" for name in getattr(kind, "__abstractmethods__", ()))
    for base in kind.__mro__:
        if not base.__module__.startswith(("croupier", "referee")):
            continue
        members = vars(base) | dict.fromkeys(inspect.get_annotations(base))
        if inspect.isfunction(init := members.get("__init__")) and not is_dataclass(base):
            members |= dict.fromkeys(re.findall(r"self\.(\w+)(?::.*)? =", inspect.getsource(init)))
        for name, member in members.items():
            if not name.startswith("_"):
                yield f"{path}.{name}"
                if inspect.isfunction(member := getattr(member, "__func__", member)):
                    yield from _parameters(f"{path}.{name}", member, bound=True)
    made_by = [each for each in (kind.__new__, kind.__init__) if inspect.isfunction(each)]
    for function in made_by:
        yield from _parameters(path, function, bound=True)


def _parameters(path, function, bound=False):
    """Each one's name, its place if it has one, and its default."""
    for place, each in enumerate(list(inspect.signature(function).parameters.values())[bound:]):
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            name = f"{each.name} at {place}" if each.kind < each.KEYWORD_ONLY else each.name
            yield f"{path}({name})"
            if each.default is each.empty:
                yield f"{path} needs {each.name}"
            else:
                yield f"{path}({each.name}) = {each.default!r}"


def _commands(command, path):
    yield path
    places = count(1)
    for each in command.params:
        is_flag = each.opts[0].startswith("-")
        names = [*each.opts, *each.secondary_opts] if is_flag else [f"argument {next(places)}"]
        yield from (f"{path} {name}" for name in names)
        if each.required:
            yield f"{path} needs {names[0]}"
        elif each.default:
            yield f"{path} {names[0]} = {each.default}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _outputs(data, scratch):
    """The commands that talk to a server print what its routes answer."""
    outputs = {
        "standings": read("standings --by-position --head-to-head --json", data),
        "status": read("status --json", data),
        "logs": read("logs clumsy --json", data),
        "export jsonl": read("export --format jsonl", data),
        "export csv": read("export --format csv", data),
        "list": json.loads(printed("list", "--json")),
        "check": dict.fromkeys(CheckResult.model_fields),
        "compare": _comparison(scratch),
    }
    for command, output in outputs.items():
        yield from (f"{command} {path}" for path in _paths(output))


def _comparison(folder):
    league = league_of(["sample:lowest", "sample:random"], game="commit")
    with open_league(league, folder) as store:
        pool = WorkersWithoutRay(worker_config(store, league), store.code_store, workers=0)
        return Comparison(store, Hypotheses()).run(pool, should_stop=lambda: True)


def _paths(value):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield key
            if not (key in _FREE_FORM and isinstance(inner, dict)):
                yield from (f"{key}.{path}" for path in _paths(inner))


def _samples(code_store):
    """When a sample changes, its old hash goes into EARLIER_CODE."""
    for name, folder in sample_folders().items():
        for code in (store_code(folder, code_store).hash, *EARLIER_CODE.get(name, ())):
            yield f"{name} {code}"


def _keys():
    models = {"league": Settings, "league bots": BotEntry, "manifest": Manifest}
    models |= {f"format {name}": format.Options for name, format in FORMATS.items()}
    for path, model in models.items():
        yield from _fields(path, model)
    for game in BUILT_IN.values():
        for option in game.option_list:
            yield (path := f"game {game.name} {option.name}")
            yield f"{path} = {json.dumps(option.default)}"


def _fields(path, model):
    yield path
    for name, field in model.model_fields.items():
        yield f"{path} {name}"
        if isinstance(field.default, BaseModel):
            yield from _fields(f"{path} {name}", field.annotation)
        elif field.is_required():
            yield f"{path} needs {name}"
        elif field.default_factory is None and field.default is not None:
            yield f"{path} {name} = {json.dumps(field.default)}"


def _routes(api):
    def resolved(schema):
        return api["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], schema)

    def properties(schema):
        schema = resolved(schema)
        for name, inner in schema.get("properties", {}).items():
            yield name
            yield from (f"{name}.{path}" for path in properties(inner))
        for inner in filter(None, [schema.get("items"), *schema.get("anyOf", ())]):
            yield from properties(inner)

    for path, methods in api["paths"].items():
        for method, about in methods.items():
            yield (route := f"{method.upper()} {path}")
            for each in about.get("parameters", ()):
                if each["in"] == "query":
                    yield f"{route} ?{each['name']}"
                    if each.get("required"):
                        yield f"{route} needs ?{each['name']}"
            for content in about.get("requestBody", {}).get("content", {}).values():
                needed = resolved(content["schema"]).get("required", ())
                yield from (f"{route} needs {key}" for key in needed)
            bodies = {"takes": about.get("requestBody", {})}
            bodies |= {code: body for code, body in about["responses"].items() if code < "300"}
            for name, body in bodies.items():
                for content in body.get("content", {}).values():
                    yield from (f"{route} {name} {key}" for key in properties(content["schema"]))


def _metrics(text):
    for family in text_string_to_metric_families(text):
        yield from (" ".join([sample.name, *sample.labels]) for sample in family.samples)


def _variables():
    for package in croupier, referee:
        for file in Path(package.__file__).parent.rglob("*.py"):
            yield from re.findall(r'"(CROUPIER_[A-Z_]+)"', file.read_text())
