"""Turns what a bot wrote as it failed into a sentence that a beginner can act on."""

import re
from pathlib import PurePosixPath

from referee.domain.text import printable

_FRAME = r'File "(?P<file>[^"\n]+)", line (\d+)\b.*\n(?: {4}.*\n){0,8}'
_LIBRARY_FRAME = r' *File "(?:<|[^"\n]*/lib/python|[^"\n]*/packages/).*\n(?: {4}.*\n)*'
_NO_NETWORK = (
    # As the C library says it, for Python, C, C++, Rust and Go. A server on the author's own
    # machine is refused, since a sandbox has a loopback of its own.
    "[Nn]etwork is unreachable|failure in name resolution|Name or service not known",
    "[Cc]onnection refused|failed to lookup address|dial (?:tcp|udp)|[Cc]ould not resolve host",
    r"\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|TypeError: fetch failed",
    r"UnknownHostException|ConnectException|UnresolvedAddressException",
    # Libraries that hide the cause.
    r"APIConnectionError|ConnectError|LocalEntryNotFoundError|couldn't connect to 'http",
)
_RULES = (
    (
        r"module lookup disabled by GOPROXY|no required module provides|missing go\.sum entry",
        "A build has no network, so Go cannot fetch modules. Run `go mod vendor`, and send the "
        "vendor folder too.",
    ),
    (
        r"no matching package named `([^`\n]+)`",
        "A build has no network, so Cargo cannot fetch {0}. Run `cargo vendor`, save what it "
        "prints as .cargo/config.toml, and send both.",
    ),
    (
        r"error: package ([\w.]+) does not exist",
        "The bot imports {0}, which is not among its files. A build has no network, so Maven and "
        "Gradle are not run. Put the library's jar in lib/, or send a jar that holds everything.",
    ),
    (
        "|".join(_NO_NETWORK),
        "It tried to use the network. In the sandbox a bot and its build have none, not even to "
        "programs on the same machine. Put what it needs among its files.",
    ),
    (
        r"\bweights_file\b.*\n(?:.*\n){0,8}\w*Error: .*\bNone",
        "It has been given no weights. List it in a league file, with `weights`, and name that "
        "file with --league.",
    ),
    (
        r"ModuleNotFoundError: No module named '([\w.]+)'",
        "The bot imports {0}, which is not installed. If it is a file of yours, name the bot's "
        "folder and not one file. If it is a package, install it beside Croupier, name an "
        "environment that has it with --python PATH, or list it in requirements.txt in a league "
        "that allows that.",
    ),
    (
        r"ImportError: cannot import name '\w+' from .*'(\w+)' \((?!.*/lib/python).*/\1/__init__",
        "If {0} is meant to be Python's own module, the bot's folder {0} hides it. Rename that. "
        "Otherwise, check the spelling of the name that is imported from it.",
    ),
    (
        r"ImportError: cannot import name '(\w+)' from '([\w.]+)'",
        "The bot imports {0} from {1}, which has no such name. Check the spelling.",
    ),
    (
        r"ImportError: attempted relative import",
        "Its files import each other with a leading dot, but it was not started as a package. Name "
        "the package's folder, with a __main__.py in it, or remove the dot after 'from'.",
    ),
    (
        _FRAME + r"(?:Syntax|Indentation|Tab)Error: (.+)",
        "Syntax error in {0}, line {1}: {2}.",
    ),
    (
        r"(?m)^(?P<file>\S.*\.[cm]?js):(\d+)\n(?:.*\n){1,3}SyntaxError: (.+)",
        "Syntax error in {0}, line {1}: {2}.",
    ),
    (
        r"""(?:Cannot find (?:module|package)|Could not resolve) ['"]([^'"\n]+)['"]""",
        "The bot loads {0}, which is not among its files. Name the bot's whole folder, with its "
        "node_modules.",
    ),
    (
        r"Could not find or load main class (\S+)",
        "Java found no class {0}. Give the file the name of the class that holds main.",
    ),
    (
        r"Read-only file system|\bEROFS\b",
        "The bot wrote to a folder that is read-only. Write under $TMPDIR, which always works.",
    ),
    (
        r"(?i:no space left on device)|\bENOSPC\b",
        "The bot wrote more than limits.scratch allows, in its folder and $TMPDIR together.",
    ),
    (
        r"(?:FileNotFoundError:.*: |ENOENT:.*open )'([^'\n]+)'",
        "The bot opens {0}, which is not among its files. Put it in the bot's folder, name the "
        "folder and not one file, and use a relative path.",
    ),
    (
        r"(?:cannot run |: \d+: (?:exec: )?)(\S+): (?:there is no such program|not found)",
        "The bot's command calls {0}, and there is no such program. Check 'run' in bot.yaml.",
    ),
    (
        r"\bMemoryError\b|OutOfMemoryError|heap out of memory|std::bad_alloc",
        "The bot ran out of memory. Load less, or have the league raise limits.memory.",
    ),
    (
        _FRAME + r"([\w.]*(?:Error|Exception)\b.*)",
        "{0}, line {1} raised {2}",
    ),
)


def hint(output: str | bytes) -> str | None:
    """None where nothing is recognised. It quotes the bot, so it is for the bot's author only."""
    text = output if isinstance(output, str) else output.decode(errors="replace")
    # Short lines keep the search quick whatever was written.
    text = "\n".join(line[:500] for line in text[-50_000:].splitlines()[-200:])
    text = re.sub(_LIBRARY_FRAME, "", text)
    for pattern, sentence in _RULES:
        if matches := list(re.finditer(pattern, text)):
            words = list(matches[-1].groups())
            if "file" in matches[-1].groupdict():
                words[0] = PurePosixPath(words[0]).name
            return printable(sentence.format(*words))
    return None


def has_traceback(output: str) -> bool:
    return "Traceback (most recent call last)" in output
