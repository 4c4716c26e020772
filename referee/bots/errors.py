"""The failure to make a bot ready to start."""

from referee.model.errors import CroupierError
from referee.model.text import printable


class BuildError(CroupierError):
    def __init__(self, detail: str, output: str = "") -> None:
        super().__init__(detail, output)
        self.detail = detail
        """Short and public, so it holds nothing that the bot or its build wrote."""
        self.output = printable(output)
        """For the bot's author: the compiler's message, or what to install."""

    def __str__(self) -> str:
        return f"{self.detail}\n{self.output}".strip()


class MachineError(BuildError):
    """This machine lacks a runtime, its cache or disk space. It is never the bot's fault."""
