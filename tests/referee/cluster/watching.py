"""Ways to see what a run does from outside."""

import ipaddress
import json
import re


def traced(trace):
    """The words before a command that note each address it uses, children included."""
    calls = "trace=connect,bind,listen,sendto"
    return ["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-e", "signal=none", "-o", trace]


def addresses(trace, *calls):
    lines = [line for line in trace.read_text().splitlines() if any(c + "(" in line for c in calls)]
    found = re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', "\n".join(lines))
    return {ipaddress.ip_address(text.removeprefix("::ffff:")) for text in found}


def events(data, name):
    log = data / "log.jsonl"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [line for line in map(json.loads, lines) if line["event"] == name]
