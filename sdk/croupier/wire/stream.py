"""The client's side of one gRPC call, on a Unix socket and with no threads.

grpcio passes each message through four threads, which costs a bot as much as a hundred moves, and
importing it doubles the bot's start. This is as much of HTTP/2 (RFC 9113) as one call needs.
"""

import socket
import struct
from contextlib import suppress

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 8
_END_STREAM, _ACK, _END_HEADERS, _PADDED = 1, 1, 4, 8
_INITIAL_WINDOW, _MAX_FRAME = 4, 5
_CONNECTION, _CALL = 0, 1
"""The ids of the two streams."""
_FIRST_WINDOW, _WIDEST_WINDOW = 2**16 - 1, 2**31 - 1
_FRAME_OUT, _FRAME_IN = 2**14, 2**24 - 1

_FRAME = struct.Struct(">IBI")
"""Its length and kind in one number, its flags and its stream."""
_SETTING = struct.Struct(">HI")
_MESSAGE = struct.Struct(">xI")
"""Its length. No compression is offered, so none is used."""


class GoneError(Exception):
    """The call is over. It is no OSError, so as not to be taken for one of the bot's own."""


class Stream:
    def __init__(self, address: str, method: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(None)  # The bot may have set a default.
        try:
            self._socket.connect(address.removeprefix("unix:"))
            self._socket.sendall(_PREFACE)
        except OSError as error:
            self._socket.close()
            raise GoneError(error) from None
        self._reader = self._socket.makefile("rb", buffering=2**16)
        self._received = bytearray()
        self._ended = False
        self._initial_window = _FIRST_WINDOW
        self._credit = [0, 0]
        """For each stream, the bytes that have been granted less those that have been sent."""
        self._owed = 0
        """Bytes received that have not been granted again."""
        headers = {
            ":method": "POST",
            ":scheme": "http",
            ":path": method,
            ":authority": "localhost",
            "content-type": "application/grpc",
            "te": "trailers",
        }
        block = b"".join(b"\0" + _short(name) + _short(text) for name, text in headers.items())
        settings = _SETTING.pack(_INITIAL_WINDOW, _WIDEST_WINDOW)
        self._write(_SETTINGS, 0, _CONNECTION, settings + _SETTING.pack(_MAX_FRAME, _FRAME_IN))
        self._write(_WINDOW_UPDATE, 0, _CONNECTION, (_WIDEST_WINDOW - _FIRST_WINDOW).to_bytes(4))
        self._write(_HEADERS, _END_HEADERS, _CALL, block)

    def send(self, message: bytes) -> None:
        left = memoryview(_MESSAGE.pack(len(message)) + message)
        while left:
            room = min(
                _FRAME_OUT,
                _FIRST_WINDOW + self._credit[_CONNECTION],
                self._initial_window + self._credit[_CALL],
            )
            if room <= 0:
                self._read()
                continue
            part, left = left[:room], left[room:]
            self._write(_DATA, 0, _CALL, part)
            self._credit = [credit - len(part) for credit in self._credit]

    def receive(self) -> bytes:
        self._fill(_MESSAGE.size)
        end = _MESSAGE.size + _MESSAGE.unpack_from(self._received)[0]
        self._fill(end)
        message = bytes(self._received[_MESSAGE.size : end])
        del self._received[:end]
        return message

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _fill(self, size: int) -> None:
        while len(self._received) < size:
            self._read()

    def _read(self) -> None:
        """Takes one frame. Headers are not decoded: a referee says nothing in them."""
        head, flags, stream = _FRAME.unpack(self._exactly(_FRAME.size))
        kind, body = head & 0xFF, self._exactly(head >> 8)
        if kind == _DATA:
            self._received += body[1 : len(body) - body[0]] if flags & _PADDED else body
            self._grant(len(body))
        elif kind == _WINDOW_UPDATE:
            self._credit[stream] += int.from_bytes(body)
        elif kind == _SETTINGS and not flags & _ACK:
            settings = dict(_SETTING.iter_unpack(body))
            self._initial_window = settings.get(_INITIAL_WINDOW, self._initial_window)
            self._write(_SETTINGS, _ACK, _CONNECTION, b"")
        elif kind == _PING and not flags & _ACK:
            self._write(_PING, _ACK, _CONNECTION, body)
        self._ended = kind == _RESET or (kind in (_DATA, _HEADERS) and bool(flags & _END_STREAM))

    def _exactly(self, size: int) -> bytes:
        with suppress(OSError):
            if not self._ended and len(data := self._reader.read(size)) == size:
                return data
        raise GoneError("it ended the call")

    def _grant(self, size: int) -> None:
        self._owed += size
        if self._owed > _WIDEST_WINDOW // 2:
            for stream in _CONNECTION, _CALL:
                self._write(_WINDOW_UPDATE, 0, stream, self._owed.to_bytes(4))
            self._owed = 0

    def _write(self, kind: int, flags: int, stream: int, body: bytes | memoryview) -> None:
        try:
            self._socket.sendall(_FRAME.pack(len(body) << 8 | kind, flags, stream) + body)
        except OSError as error:
            raise GoneError(error) from None


def _short(text: str) -> bytes:
    """A string of up to 126 bytes, as HPACK has it without compression."""
    return bytes([len(text)]) + text.encode()
