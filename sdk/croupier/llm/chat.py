"""A call to the relay. The `openai` package would do, but bots must run without it."""

import asyncio
import json
import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit


class ChatError(Exception):
    """The relay or the provider refused a request."""


def granted_models() -> dict[str, int]:
    """The models that this bot may use, each with the most calls that it takes at once."""
    models: dict[str, int] = json.loads(os.environ.get("CROUPIER_MODELS", "{}"))
    return models


async def complete(request: Mapping[str, Any], headers: Mapping[str, str]) -> dict[str, Any]:
    """The message that the model answers with."""
    url, body = urlsplit(os.environ["OPENAI_BASE_URL"]), json.dumps(request).encode()
    fields = {
        "authorization": f"Bearer {os.environ['OPENAI_API_KEY']}",
        "content-length": len(body),
        **headers,
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    reader, writer = await asyncio.open_connection(url.hostname, url.port)
    with closing(writer):
        # In HTTP/1.0 a response simply lasts until the connection closes.
        writer.write(f"POST {url.path}/chat/completions HTTP/1.0\r\n{head}\r\n".encode() + body)
        reply = json.loads((await reader.read()).partition(b"\r\n\r\n")[2])
    if "choices" not in reply:
        raise ChatError(reply["error"]["message"])
    message: dict[str, Any] = reply["choices"][0]["message"]
    return message
