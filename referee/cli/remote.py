"""Talks to a hosted league."""

import http.client
import ipaddress
import json
import os
import ssl
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from time import monotonic, sleep
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote as escaped
from urllib.parse import urlencode, urlsplit

from referee.cli import options
from referee.cli.terminal import say
from referee.model.errors import BadInputError, CroupierError
from referee.model.settings import Settings
from referee.model.text import quote
from referee.server.organiser_files import ADDRESS_FILE, TOKEN_FILE

if TYPE_CHECKING:
    from referee.league.file import LeagueConfig

_ANSWER_SECONDS = 300
_PATIENCE_SECONDS = 120
"""How long to wait for a server that has gone, perhaps to restart."""


class UnreachableError(CroupierError):
    """The server is down, or has failed."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would take the token along, wherever it was sent."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Remote:
    def __init__(self, address: str, token: str | None = None) -> None:
        self.address, host = _spelled(address)
        self._token = None if token is None else token.strip().strip("'\"")
        if self._token is not None and not (self._token.isascii() and self._token.isidentifier()):
            raise BadInputError("That is not a token, which is crp_ and 40 letters and digits.")
        local = _is_loopback(host)
        if token and not local and self.address.startswith("http:"):
            say(
                f"Warning: your token goes to {host} unencrypted. Prefer an https:// address.",
                "yellow",
            )
        proxies = urllib.request.ProxyHandler({} if local else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def get(self, *path: object, **query: object) -> Any:
        return self._ask("GET", path, query)

    def send(self, method: str, *path: object, **body: object) -> Any:
        headers = {"Content-Type": "application/json"}
        return self._ask(method, path, {}, json.dumps(body).encode(), headers)

    def upload(self, archive: Path, **query: object) -> Any:
        size = str(archive.stat().st_size)
        headers = {"Content-Type": "application/octet-stream", "Content-Length": size}
        with archive.open("rb") as file:
            return self._ask("POST", ("submissions",), query, file, headers)

    def follow(self, *path: object, **query: object) -> Iterator[Any]:
        """Asks again and again until the answer is `done`."""
        heard_at, pause, ahead = monotonic(), 0.2, 0
        while True:
            try:
                answer = self.get(*path, **query)
            except UnreachableError:
                if monotonic() - heard_at > _PATIENCE_SECONDS:
                    raise
            else:
                heard_at, ahead = monotonic(), answer.get("ahead") or 0
                yield answer
                if answer["done"]:
                    return
            # A long queue means many who are asking, and no news for a while.
            pause = min(pause * 1.05, 2)
            sleep(max(pause, min(ahead / 4, 10)))

    def _ask(
        self,
        method: str,
        path: tuple[object, ...],
        query: dict[str, object],
        body: bytes | IO[bytes] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Any:
        route = "/".join(escaped(os.fsencode(str(part)), safe="") for part in path)
        given = {key: os.fsencode(str(value)) for key, value in query.items() if value is not None}
        url = f"{self.address}/api/v1/{route}?{urlencode(given)}".rstrip("?")
        request = urllib.request.Request(url, body, headers or {}, method=method)
        if self._token:
            request.add_header("Authorization", f"Bearer {self._token}")
        try:
            with self._opener.open(request, timeout=_ANSWER_SECONDS) as response:
                return json.loads(response.read() or "null")
        except urllib.error.HTTPError as error:
            raise self._refusal(error) from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            if body and isinstance(cause, BrokenPipeError | ConnectionResetError | ssl.SSLEOFError):
                raise UnreachableError(
                    f"{self.address} broke off. `croupier bot list` shows what it has received."
                ) from None
            cause = getattr(cause, "strerror", None) or cause
            raise UnreachableError(
                f"Cannot reach a league at {self.address}: {cause}. "
                "Check the address, and that it is being served."
            ) from None
        except ValueError:
            raise BadInputError(f"{self.address} is not a league. Check the address.") from None

    def _refusal(self, error: urllib.error.HTTPError) -> CroupierError:
        try:
            words = str(json.load(error)["error"])
        except (ValueError, TypeError, KeyError, OSError, http.client.HTTPException):
            moved = error.headers.get("Location", "").partition("/api/v1")[0]
            advice = f"Use the address {moved}" if moved else "Check the address"
            words = f"{self.address} answered {error.code} {error.reason}. {advice}."
        if error.code >= 500:
            return UnreachableError(words)
        return BadInputError(words) if error.code in (400, 404, 413) else CroupierError(words)


def league_at(address: str, **flags: Any) -> "LeagueConfig":
    """A league with the game, clock and limits of a hosted one. `flags` override them."""
    from referee.league.file import league_of

    there = Remote(address).get("league")
    if there["game"].strip().endswith(".py"):
        raise BadInputError(f"{address} names a file as its game, which no league does.")
    terms = {key: there[key] for key in ("name", "game", "seats", "options")}
    # A later release may have settings that this one has not.
    for key in ("clock", "limits", "archive", "build"):
        known = type(Settings.model_fields[key].default).model_fields
        terms[key] = {name: value for name, value in there[key].items() if name in known}
    flags["options"] = terms["options"] | (flags.get("options") or {})
    return league_of([], **terms | {key: flag for key, flag in flags.items() if flag is not None})


def as_entrant(address: str | None, token: str | None) -> Remote:
    if not address:
        raise BadInputError("Name the league with --league URL, or set CROUPIER_LEAGUE.")
    if not token:
        raise BadInputError(
            "Set CROUPIER_LEAGUE_TOKEN to the token that the organiser gave you, or give --token."
        )
    return Remote(address, token)


def as_organiser(address: str | None, token: str | None, data: Path | None) -> Remote:
    """What is not given is taken from a data folder. One that is named overrides the rest."""
    if address and token and data is None:
        return Remote(address, token)
    try:
        folder = options.stored_data(data)
    except BadInputError as error:
        raise BadInputError(f"{error} From elsewhere, give --league URL and its token.") from None
    try:
        served_at, own = (
            (folder / name).read_text().strip() for name in (ADDRESS_FILE, TOKEN_FILE)
        )
    except FileNotFoundError:
        raise CroupierError(f"{folder} is not being served. Start croupier serve.") from None
    except OSError as error:
        raise CroupierError(f"Cannot read {error.filename}: {error.strerror}.") from None
    # The folder's token goes to the folder's server, and to no other.
    if (
        address
        and data is None
        and _spelled(address)[0].replace("localhost", "127.0.0.1") != served_at
    ):
        raise BadInputError(f"Give the organiser's token for {address}, or a folder with --data.")
    return Remote(served_at, token if token and data is None else own)


def _spelled(given: str) -> tuple[str, str]:
    """The address with its scheme and no slash at the end, and its host."""
    text = given.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, _ = parts.hostname, parts.port
        if not host or parts.scheme not in ("", "http", "https") or " " in text:
            raise ValueError
    except ValueError:
        raise BadInputError(
            f"Expected the league's address, such as https://example.org, got {quote(given)}."
        ) from None
    scheme = parts.scheme or ("http" if _is_loopback(host) else "https")
    return f"{scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/api/v1')}", host


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
