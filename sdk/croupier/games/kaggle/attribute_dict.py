"""The dicts that Kaggle's code expects, in which `obs.board` is `obs["board"]`."""

import json
from typing import Any


class AttributeDict(dict[str, Any]):
    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = self[name] = value


def with_attributes(entries: dict[str, Any]) -> Any:
    """It keeps the dict that it is given. As on Kaggle, a key called `items` is dropped."""
    entries.pop("items", None)
    made = AttributeDict(entries)
    object.__setattr__(made, "__dict__", entries)
    return made


decode = json.JSONDecoder(object_hook=with_attributes).decode
