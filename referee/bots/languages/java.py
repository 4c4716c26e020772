"""Java."""

import re
import shlex
from pathlib import PurePosixPath

from referee.bots.files import Files
from referee.bots.languages.language import (
    BUILT,
    Language,
    Recipe,
    Runtime,
    as_argument,
    find_program,
)

# The default collector starts a thread for each core, and their time is charged to the bot.
_JVM = [
    "-XX:+UseSerialGC",
    "-XX:ActiveProcessorCount=1",
    "-XX:-UsePerfData",
    "-Dfile.encoding=UTF-8",
]
_CLASS = re.compile(r"^(?:(?:public|final) +){0,2}class +(\w+)", re.MULTILINE)


def _recipe(files: Files, main: str) -> Recipe:
    text, stem = files.text(main), PurePosixPath(main).stem
    classes = [found[1] for found in _CLASS.finditer(re.split(JAVA.main, text)[0])]
    start = stem if stem in classes or not classes else classes[-1]
    path = ":".join([BUILT, *(name for name in files.names if name.endswith(".jar"))])
    javac = ["javac", "-J-XX:+UseSerialGC", "-encoding", "UTF-8", "-cp", path, "-d", BUILT]
    sources = [as_argument(name) for name in JAVA.sources(files)]
    build = shlex.join([*javac, *sources])
    if start != stem and len(sources) == 1:
        # Entries get renamed after their authors, and javac wants a class in a file of its name.
        copy = f"{BUILT}/{start}.java"
        build = f"{shlex.join(['cp', *sources, copy])} && {shlex.join([*javac, copy])}"
    if package := re.search(r"^[ \t]*package\s+([\w.]+)\s*;", text, re.MULTILINE):
        start = f"{package[1]}.{start}"
    java = shlex.join(["java", *_JVM, "-XX:MaxRAMPercentage=60", "-cp", path])
    # The JVM cannot see the league's limit, and would size its heap by the machine.
    return Recipe(f"{java} -XX:MaxRAM=$CROUPIER_MEMORY {shlex.quote(start)}", build)


def _runtime() -> Runtime:
    jdk = find_program("javac", "a JDK, version 17 or later").resolve().parent.parent
    return Runtime(jdk / "bin", (jdk,))


JAVA = Language(
    suffixes=(".java",),
    commands="java|javac|jar",
    main=r"\bvoid\s+main\s*\(",
    recipe=_recipe,
    runtime=_runtime,
)
