"""Small projects, laid out as their authors' tools leave them. Each plays its first legal move."""

import subprocess

JAVA_MAIN = """package com.example.bot;
import java.util.Scanner;
public class App {
    public static void main(String[] args) throws Exception {
        String key = new Scanner(App.class.getResourceAsStream("/key.txt")).nextLine();
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) System.out.println(Moves.first(input.nextLine(), key));
    }
}"""
JAVA_MOVES = r"""package com.example.bot;
public class Moves {
    public static String first(String line, String key) {
        return line.split("\"" + key + "\":..")[1].split("\"")[0];
    }
}"""
JUNIT = """package com.example.bot;
import org.junit.jupiter.api.Test;
class MovesTest { @Test void first() { Fixtures.line(); } }"""
MAVEN = {
    "pom.xml": "<project><properties><exec.mainClass>com.example.bot.App</exec.mainClass>"
    "</properties></project>",
    ".mvn/wrapper/MavenWrapperDownloader.java": "class A { static void main(String[] a) {} }",
    "src/main/java/module-info.java": "module bot { requires org.slf4j; }",
    "src/main/java/com/example/bot/App.java": JAVA_MAIN,
    "src/main/java/com/example/bot/Moves.java": JAVA_MOVES,
    "src/main/java/com/example/bot/Main.java": "package com.example.bot;\n"
    "class Main { public static void main(String[] args) { System.in.toString(); } }",
    "src/main/resources/key.txt": "legal",
    "src/test/java/com/example/bot/MovesTest.java": JUNIT,
    "src/test/java/com/example/bot/Fixtures.java": "class Fixtures { org.mockito.Mock mock; }",
    "target/classes/com/example/bot/App.class": "stale",
}
GRADLE = {
    "settings.gradle.kts": 'include("app")',
    "gradlew": "#!/bin/sh",
    "app/build.gradle.kts": 'application { mainClass.set("com.example.bot.AppKt") }',
    "app/src/main/kotlin/com/example/bot/App.kt": """\ufeffpackage com.example.bot\r
fun main() = generateSequence(::readLine).forEach { println(Moves.first(it, "legal")) }\r
""",
    "app/src/main/java/com/example/bot/Moves.java": JAVA_MOVES,
    "app/src/test/kotlin/AppTest.kt": "import kotlin.test.Test\nclass AppTest { @Test fun a() {} }",
}

_C_MAIN = """#include <stdio.h>
#include "moves.h"
int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) printf("%.2s\\n", first(line)), fflush(stdout);
}"""
_C_MOVES = """#include <string.h>
#include "moves.h"
const char *first(const char *line) { return strstr(line, "\\"legal\\"") + SKIP; }"""
_HEADER = "const char *first(const char *line);"
CMAKE = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
project(deep CXX)
add_library(moves src/moves.cpp)
target_include_directories(moves PUBLIC headers/deep)
target_compile_definitions(moves PRIVATE SKIP=10)
add_executable(deep src/play.cpp)
target_link_libraries(deep moves)
add_executable(analyse tools/analyse.cpp)
include(CTest)
if(BUILD_TESTING)
  find_package(NoSuchTestLibrary REQUIRED)
endif()""",
    "src/play.cpp": _C_MAIN,
    "src/moves.cpp": _C_MOVES,
    "headers/deep/moves.h": _HEADER,
    "tools/analyse.cpp": "int main() {}",
    "tests/moves_test.cpp": "#include <gtest/gtest.h>",
    "cmake-build-debug/CMakeFiles/3.28.1/CompilerIdCXX/CMakeCXXCompilerId.cpp": "int main() {}",
}
MAKE = {
    "Makefile": "CPPFLAGS = -Iinc -DSKIP=10\r\nplayer: main.o moves.o\r\n\t$(CXX) -o $@ $^\r\n",
    "main.cpp": _C_MAIN,
    "moves.cpp": _C_MOVES,
    "inc/moves.h": _HEADER,
    "moves.o": "made on another machine",
    "player": "made on another machine",
}
C = {
    "src/main.c": _C_MAIN,
    "src/moves.c": "#include <math.h>\n#define SKIP (int)sqrt(100 + !line)\n" + _C_MOVES,
    "include/moves.h": _HEADER,
    "tests/test_moves.c": '#include "unity.h"',
}
GO = {
    "go.mod": "module example.com/deep\r\n\r\ngo 1.19\r\n",
    "cmd/play/main.go": """package main
import ("encoding/json"; "fmt"; "os"; "example.com/deep/internal/moves")
func main() {
    var turn moves.Turn
    for input := json.NewDecoder(os.Stdin); input.Decode(&turn) == nil; {
        fmt.Println(turn.Legal[0])
    }
}""",
    "cmd/train/main.go": "package main\nfunc main() {}",
    "internal/moves/moves.go": "\ufeffpackage moves\r\ntype Turn struct { Legal []string }\r\n",
    "internal/moves/moves_test.go": 'package moves\nimport _ "example.com/testify"',
    "plot.py": "if __name__ == '__main__': pass",
}
TYPESCRIPT = {
    "package.json": '{"type": "module", "devDependencies": {"typescript": "^5"}}',
    "tsconfig.json": '{\n  // as tsc --init writes it\n  "compilerOptions": {"outDir": "dist"},\n}',
    "eslint.config.js": "export default []",
    "src/player.ts": """import { createInterface } from "node:readline";
import { first } from "./moves.js";
for await (const line of createInterface({ input: process.stdin })) console.log(first(line));""",
    "src/moves.ts": """import pick from "pick";
enum Place { First }
export const first = (line: string): string => pick(JSON.parse(line).legal, Place.First);""",
    "src/moves.test.ts": 'import { test } from "vitest";',
    "dist/player.js": "process.stdin; throw 'stale'",
    "node_modules/pick/index.js": "module.exports = (list, at) => list[at];",
}
JAVASCRIPT = {
    "package.json": '{"main": "src/index.js"}',
    "src/index.js": """const first = require("./moves"), fs = require("fs");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  fs.appendFileSync("debug.log", ".");
  console.log(first(line));
});""",
    "src/moves.js": "module.exports = (line) => JSON.parse(line).legal[0];",
    "test/moves.test.js": "require('jest')",
}
CARGO = {
    "Cargo.toml": '[package]\nname = "deep"\nversion = "0.1.0"\nedition = "2021"',
    "src/lib.rs": 'pub fn first(s: &str) -> &str { &s[s.find("legal").unwrap() + 9..][..2] }',
    "src/main.rs": """fn main() {
    for line in std::io::stdin().lines() { println!("{}", deep::first(&line.unwrap())); }
}""",
    "tests/first.rs": "use no_such_crate;",
    "target/CACHEDIR.TAG": "",
    "target/debug/build/out.rs": "fn main() {}",
}

_PYTHON_BOT = """
from croupier import Bot, run
class Mine(Bot):
    def act(self, view): return first(view)
"""
_FIRST = "def first(view): return view.legal[0]"
PACKAGE = {
    "__init__.py": "",
    "__main__.py": "from .player import Mine, run\nrun(Mine)",
    "player.py": f"from mine.search.moves import first{_PYTHON_BOT}",
    "search/__init__.py": "",
    "search/moves.py": f"from .. import random\nimport random; random.seed(1)\n{_FIRST}",
    "random.py": "",
}
SRC_LAYOUT = {
    "pyproject.toml": "[project]\nname = 'mine'",
    **{f"src/mine/{name}": text for name, text in PACKAGE.items()},
    "tests/test_mine.py": "import pytest",
}
WRITES_A_LOG = {
    "bot.py": f"""import logging
logging.basicConfig(filename="debug.log", level=logging.INFO)
def first(view): logging.info(view.hand); return view.legal[0]{_PYTHON_BOT}run(Mine)""",
    "debug.log": "from an earlier run",
}
OWN_RANDOM = {
    "bot.py": f"""from random import first
import tempfile, numpy.random, queue
from concurrent.futures import ThreadPoolExecutor
assert queue.MINE and ThreadPoolExecutor().submit(tempfile.mkdtemp).result()
{_PYTHON_BOT}run(Mine)""",
    "random.py": "def first(view): return view.rng.choice(view.legal)",
    "queue.py": "MINE = True",
}


def runnable_jar(folder):
    """Made by the JDK's own tools, in a folder that it fills."""
    folder.mkdir()
    for name, text in {"App.java": JAVA_MAIN, "Moves.java": JAVA_MOVES}.items():
        (folder / name).write_text(text)
    (folder / "key.txt").write_text("legal")
    subprocess.run(["javac", "-d", ".", "App.java", "Moves.java"], cwd=folder, check=True)
    jar = ["jar", "cfe", "deep-1.0.jar", "com.example.bot.App", "com", "key.txt"]
    subprocess.run(jar, cwd=folder, check=True)
    return folder / "deep-1.0.jar"
