"""Runs pip, and stops it at a requirement that names an address, before anything is fetched.

`--only-binary` does not cover a wheel's `Requires-Dist: x @ URL`: pip would fetch that and run its
build. No option of pip's forbids it, so the class that holds each requirement is wrapped. If a
later pip moves the class, this script fails and installs nothing.

A bot's own interpreter runs it as a script, so it imports nothing of Croupier's.
"""

import runpy
from importlib import import_module
from typing import Any


def main() -> None:
    requirement = import_module("pip._internal.req.req_install").InstallRequirement
    refusal = import_module("pip._internal.exceptions").InstallationError
    construct = requirement.__init__

    def refuse_addresses(self: Any, *args: Any, **named: Any) -> None:
        construct(self, *args, **named)
        if self.req is not None and self.req.url:
            raise refusal(f"A package requires {self.req.name} from the address {self.req.url}")

    requirement.__init__ = refuse_addresses
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
