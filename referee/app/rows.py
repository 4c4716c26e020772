"""Results as the library gives them."""

from typing import Any


class Row(dict[str, Any]):
    """A dictionary whose keys are also attributes. `pandas.DataFrame` takes a list of them."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(f"There is no {key!r}. There are: {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]
