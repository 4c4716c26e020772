"""The SDK's end of a call, against grpcio's server."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory

import grpc
import pytest

from croupier.wire import stream
from croupier.wire.stream import GoneError, Stream


@contextmanager
def calling(handler, *options):
    methods = {"Play": grpc.stream_stream_rpc_method_handler(handler)}
    handlers = [grpc.method_handlers_generic_handler("Test", methods)]
    server = grpc.server(ThreadPoolExecutor(1), handlers, options=options)
    with TemporaryDirectory(dir="/tmp") as folder:
        server.add_insecure_port(address := f"unix:{folder}/socket")
        server.start()
        try:
            with closing(Stream(address, "/Test/Play")) as call:
                yield call, server
        finally:
            server.stop(None)


def backwards(requests, context):
    return (request[::-1] for request in requests)


@pytest.mark.parametrize("probing", [0, 1], ids=["fixed windows", "windows that change"])
def test_messages_larger_than_a_frame_or_a_window_cross_whole(probing):
    rng = random.Random(1)
    with calling(backwards, ("grpc.http2.bdp_probe", probing)) as (call, _):
        for size in (0, 1, 2**14 - 5, 2**14, 2**16 - 5, 2**16, 3 * 2**20, *range(0, 10**6, 33_333)):
            call.send(message := rng.randbytes(size))
            assert call.receive() == message[::-1]


def test_a_call_outlasts_its_first_window(monkeypatch):
    monkeypatch.setattr(stream, "_WIDEST_WINDOW", 2**17)
    with calling(lambda *_: (bytes([n]) * 50_000 for n in range(100))) as (call, _):
        assert [set(call.receive()) for _ in range(100)] == [{n} for n in range(100)]


def test_the_last_message_arrives_before_the_end():
    with calling(lambda *_: iter([b"last"])) as (call, _):
        assert call.receive() == b"last"
        with pytest.raises(GoneError):
            call.receive()


def test_a_server_that_stops_is_gone_for_reading_and_for_writing():
    with calling(backwards) as (call, server):
        call.send(b"ab")
        assert call.receive() == b"ba"
        server.stop(None).wait()
        with pytest.raises(GoneError):
            call.receive()
        with pytest.raises(GoneError):
            call.send(bytes(2**24))


def test_an_address_where_nobody_listens_is_gone():
    with pytest.raises(GoneError):
        Stream("unix:/nowhere/socket", "/Test/Play")
