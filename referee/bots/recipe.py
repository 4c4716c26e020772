"""How a bot is built and run: what its manifest says, and the rest from its files."""

import re
import shlex
from pathlib import PurePosixPath

from referee.bots.files import Files
from referee.bots.languages.language import Recipe
from referee.bots.languages.python import PYTHON
from referee.bots.languages.registry import LANGUAGES, SUFFIXES
from referee.model.errors import BadInputError
from referee.model.manifest import Manifest, parse_manifest
from referee.model.text import quote

_USUAL = re.compile(r"(src/)?(bot|main|__main__|index)\.\w+", re.IGNORECASE)
_TEST = re.compile(r"(^|/)(tests?/|test_|conftest\.)|[._]test\.", re.IGNORECASE)


def manifest_in(files: Files) -> Manifest:
    names = [name for name in files.names if name.lower() in ("bot.yaml", "bot.yml")]
    if len(names) > 1:
        raise BadInputError(f"it holds both {names[0]} and {names[1]}. Keep one.")
    if names:
        return parse_manifest(files.head(names[0]), names[0])
    for name in files.names:
        if name.lower() in ("bot.yaml.txt", "bot.yml.txt"):
            raise BadInputError(f"an editor seems to have added .txt to {name}. Name it bot.yaml.")
    return Manifest()


def recipe_for(files: Files, manifest: Manifest) -> Recipe:
    """Raises BadInputError where the files leave it open."""
    if manifest.run:
        usual = Recipe(
            manifest.run, manifest.build, "grpc" if _is_python(files, manifest) else "stdio"
        )
    else:
        usual = _from_files(files)
        if manifest.build and usual.build:
            raise BadInputError(
                "bot.yaml has 'build' but no 'run'. Add the command that starts it."
            )
    return Recipe(usual.run, manifest.build or usual.build, manifest.protocol or usual.protocol)


def _is_python(files: Files, manifest: Manifest) -> bool:
    """Whether `run` starts Python, itself or through a script, to speak gRPC."""
    words = [word.removeprefix("./") for word in shlex.split(manifest.run or "", comments=True)]
    named = [word for word in words if word in files]
    for name in named:
        if name.endswith(".py"):
            return PYTHON.recipe(files, name).protocol == "grpc"
    scripts = [text for text in map(files.text, named) if "\0" not in text]
    return any(map(PYTHON.is_called, [*words, *scripts]))


def _from_files(files: Files) -> Recipe:
    sources = {name: language for language in LANGUAGES for name in language.sources(files)}
    if not sources:
        if len(files.names) == 1 and files.head(files.names[0]).startswith((b"#!", b"\x7fELF")):
            return Recipe(shlex.quote(f"./{files.names[0]}"))
        raise BadInputError(
            f"expected a source file ({', '.join(SUFFIXES)}), got {_some(files.names)}. "
            "For any other language, name a folder whose bot.yaml has a 'run' command."
        )
    choices = [name for name in sources if not _TEST.search(name)] or list(sources)
    choices = [name for name in choices if _USUAL.fullmatch(name)] or choices
    choices = [name for name in choices if sources[name].starts(files, name)] or choices
    choices = [name for name in choices if PurePosixPath(name).stem.lower() == "bot"] or choices
    if len(choices) > 1:
        raise BadInputError(
            f"cannot tell which of {_some(choices)} starts the bot. Name the right one "
            f"bot{PurePosixPath(choices[0]).suffix}, or add a bot.yaml with a 'run' command."
        )
    return sources[choices[0]].recipe(files, choices[0])


def _some(names: list[str]) -> str:
    return ", ".join(map(quote, names[:4])) + (" and more" if len(names) > 4 else "")
