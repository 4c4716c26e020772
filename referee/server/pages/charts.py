"""The geometry of charts, which the templates draw as SVG.

Positions are percentages, so a chart fills any width while its text keeps its size.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200)


class Scale(NamedTuple):
    low: float
    high: float

    def __call__(self, value: float) -> float:
        """How far along the value is, from 0 to 100."""
        return round(min(max(self.unbounded(value), 0), 100), 2)

    def unbounded(self, value: float) -> float:
        return 100 * (value - self.low) / (self.high - self.low) if self.high > self.low else 50

    def ticks(self, most: int = 5, step: float | None = None) -> list[float]:
        step = step or round_step((self.high - self.low) / most)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [step * count for count in range(first, last + 1)]

    def widened(self, most: int = 4, least_step: float = 0) -> "Scale":
        """Out to round numbers at both ends."""
        step = max(round_step((self.high - self.low) / most), least_step)
        low = math.floor(self.low / step) * step
        return Scale(low, max(math.ceil(self.high / step) * step, low + step))


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20... or their tenths that is at least so large."""
    if least <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least * (1 - 1e-9))


def clock_step(least: float) -> float:
    """The same for seconds."""
    return next((s for s in _CLOCK_STEPS if s >= least), 86400 * round_step(least / 86400))


class Line(NamedTuple):
    name: str
    points: Sequence[Point]
    band: Sequence[Point] = ()
    """The outline of an area to shade."""


@dataclass(frozen=True)
class Chart:
    lines: list[tuple[str, str, str, str]]
    """Each line's name, and the paths of the line, its band and the dot at its end."""
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(
    lines: Sequence[Line],
    x_ticks: Sequence[tuple[float, str]],
    x: Scale,
    y: Scale,
    label: Callable[[float], str],
    least_step: float = 0,
) -> Chart:
    step = max(round_step((y.high - y.low) / 4), least_step)
    y = y.widened(4, least_step)

    def path(points: Sequence[Point]) -> str:
        steps = [f"{x(across):g} {100 - y.unbounded(up):.4g}" for across, up in points]
        return f"M{'L'.join(steps)}" if steps else ""

    return Chart(
        [(name, path(points), path(band), path([points[-1]] * 2)) for name, points, band in lines],
        [(x(at), text) for at, text in x_ticks],
        [(100 - y(at), label(at)) for at in y.ticks(step=step)],
    )
