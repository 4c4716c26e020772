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
_JVM = ["-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8"]


def _recipe(files: Files, main: str) -> Recipe:
    package = re.search(r"^[ \t]*package\s+([\w.]+)\s*;", files.text(main), re.MULTILINE)
    start = (f"{package[1]}." if package else "") + PurePosixPath(main).stem
    path = ":".join([BUILT, *(name for name in files.names if name.endswith(".jar"))])
    javac = ["javac", "-J-XX:+UseSerialGC", "-encoding", "UTF-8", "-cp", path, "-d", BUILT]
    java = shlex.join(["java", *_JVM, "-XX:MaxRAMPercentage=60", "-cp", path])
    return Recipe(
        # The JVM cannot see the league's limit, and would size its heap by the machine.
        f"{java} -XX:MaxRAM=$CROUPIER_MEMORY {shlex.quote(start)}",
        shlex.join([*javac, *map(as_argument, JAVA.sources(files))]),
    )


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
