"""The server's side of one HTTP/1.1 connection."""

import asyncio
from collections.abc import Coroutine
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar

import h11

T = TypeVar("T")

_SIGN_OF_LIFE_EVERY = 1.0


class BodyTooLargeError(Exception):
    """A request's body is past the limit."""


class HttpRequest(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]
    body: bytes


class HttpConnection:
    """Its methods raise OSError, or h11.ProtocolError if the client does not speak HTTP."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http = h11.Connection(h11.SERVER)

    async def receive(self, most_bytes: int) -> HttpRequest | None:
        """None once the client is done. Raises BodyTooLargeError, having read the request."""
        if self._http.our_state is h11.MUST_CLOSE:
            return None
        if self._http.our_state is h11.DONE:
            self._http.start_next_cycle()
        head, body = await self._next_event(), bytearray()
        if not isinstance(head, h11.Request):
            return None
        if self._http.they_are_waiting_for_100_continue:
            self._inform(HTTPStatus.CONTINUE)
        while isinstance(part := await self._next_event(), h11.Data):
            body += part.data[: most_bytes + 1 - len(body)]
        if len(body) > most_bytes:
            raise BodyTooLargeError
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        path = head.target.decode("latin-1").partition("?")[0]
        return HttpRequest(head.method.decode(), path, headers, bytes(body))

    async def keep_waiting(self, work: Coroutine[Any, Any, T]) -> T:
        """Sends an interim response now and then, each of which restarts the client's timeout."""
        task = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([task], timeout=_SIGN_OF_LIFE_EVERY))[0]:
                if not self._writer.is_closing():
                    self._inform(HTTPStatus.PROCESSING)
            return task.result()
        finally:
            task.cancel()

    async def send(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        fields = [*headers.items(), ("content-length", str(len(body)))]
        head = h11.Response(status_code=status, headers=fields, reason=HTTPStatus(status).phrase)
        events = head, h11.Data(body), h11.EndOfMessage()
        self._writer.write(b"".join(self._http.send(event) or b"" for event in events))
        await self._writer.drain()

    def _inform(self, status: HTTPStatus) -> None:
        event = h11.InformationalResponse(status_code=status, headers=[], reason=status.phrase)
        self._writer.write(self._http.send(event))

    async def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self._http.receive_data(await self._reader.read(2**16))
        return event
