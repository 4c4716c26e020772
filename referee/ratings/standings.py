"""Standings: ratings with their intervals, and the plain figures shown beside them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from referee.ratings.fit import ELO, NORMAL_95, PRIOR_SPREAD, Fit, Floats, fit
from referee.ratings.tally import WHOLE, Tally, Total

CENTRE = 1500.0


@dataclass(frozen=True)
class Figures:
    """Means are over seats taken, and 0 where there are none. Tied seats share their places."""

    matches: int
    mean_score: float
    mean_place: float
    win_rate: float
    last_rate: float
    faults: int


@dataclass(frozen=True)
class Row(Figures):
    version: int
    rated: bool
    """False if it is left out or has met nobody: its rating and ranks then say nothing."""
    rating: float
    low: float
    high: float
    best_rank: int
    worst_rank: int
    group: int | None
    """From 1, or None if not rated. Ratings from different groups cannot be compared."""


@dataclass(frozen=True)
class Ratings:
    rows: list[Row]
    """Best first, then those that have met nobody, then those left out."""
    groups: int


@dataclass(frozen=True)
class Meetings:
    """How often one version finished above, level with and below another."""

    above: int
    level: int
    below: int

    @property
    def count(self) -> int:
        return self.above + self.level + self.below

    @property
    def share(self) -> float:
        return (self.above + self.level / 2) / self.count


def rate(
    tally: Tally,
    versions: Sequence[int],
    *,
    left_out: Collection[int] = (),
    anchor: int | None = None,
) -> Ratings:
    """A row for each of `versions`. All that have played are fitted, except those `left_out`."""
    fitted = fit(tally, left_out)
    index = {version: at for at, version in enumerate(fitted.versions.tolist())}
    ratings, margins = _ratings(fitted, None if anchor is None else index.get(anchor))
    rated = sorted((v for v in versions if v in index), key=lambda v: -round(ratings[index[v]], 6))
    unrated = sorted((v for v in versions if v not in index), key=lambda v: v in left_out)
    order = rated + unrated
    better, worse = _surely_apart(fitted, [index[version] for version in rated])
    contenders = sum(version not in left_out for version in versions)

    rows = []
    groups: dict[int, int] = {}
    totals = tally.totals(order).sum(axis=1)
    for place, version in enumerate(order):
        rating, margin, group = CENTRE, NORMAL_95 * PRIOR_SPREAD * ELO, None
        if version in index:
            at = index[version]
            rating, margin = float(ratings[at]), float(margins[at])
            group = groups.setdefault(int(fitted.groups[at]), len(groups) + 1)
            best, worst = 1 + better[place], contenders - worse[place]
        elif version in left_out:
            best, worst = contenders + 1, len(order)
        else:
            best, worst = 1, contenders
        rows.append(
            Row(
                **vars(_figures(totals[place], Total.MATCHES)),
                version=version,
                rated=version in index,
                rating=rating,
                low=rating - margin,
                high=rating + margin,
                best_rank=best,
                worst_rank=worst,
                group=group,
            )
        )
    return Ratings(rows, len(groups))


def head_to_head(tally: Tally, versions: Sequence[int]) -> dict[int, dict[int, Meetings]]:
    """For each of `versions`, how it did against those of the others that it has met."""
    pairs = tally.pairs()
    shown = np.isin(pairs.versions, versions).all(axis=1)
    table: dict[int, dict[int, Meetings]] = {version: {} for version in versions}
    for (first, second), (above, level, below) in zip(
        pairs.versions[shown].tolist(), pairs.results[shown].tolist(), strict=True
    ):
        table[first][second] = Meetings(above, level, below)
        table[second][first] = Meetings(below, level, above)
    return table


def by_position(tally: Tally, versions: Sequence[int]) -> list[Figures]:
    """For each seat, the results of `versions` there, taken together."""
    return [_figures(seat, Total.SEATED) for seat in tally.totals(versions).sum(axis=0)]


def _figures(totals: Floats, counted: Total) -> Figures:
    means = (totals / max(totals[Total.SEATED], 1)).tolist()
    return Figures(
        matches=int(totals[counted]),
        mean_score=means[Total.SCORE],
        mean_place=means[Total.PLACE],
        win_rate=means[Total.FIRST] / WHOLE,
        last_rate=means[Total.LAST] / WHOLE,
        faults=int(totals[Total.FAULTS]),
    )


def _ratings(fitted: Fit, anchor: int | None) -> tuple[Floats, Floats]:
    """Each rating and half its 95% interval, in Elo."""
    strengths, samples = fitted.strengths, fitted.samples
    variances = fitted.covariance.diagonal()
    if anchor is not None:
        held = fitted.groups == fitted.groups[anchor]
        strengths = strengths - held * strengths[anchor]
        variances = variances + held * (variances[anchor] - 2 * fitted.covariance[anchor])
        samples = np.where(held, np.minimum(samples, samples[anchor]), samples)
    margins = _student_95(samples) * np.sqrt(np.maximum(variances, 0))
    return CENTRE + ELO * strengths, ELO * np.minimum(margins, NORMAL_95 * PRIOR_SPREAD)


def _surely_apart(fitted: Fit, shown: list[int]) -> tuple[list[int], list[int]]:
    """For each, how many of the others are better, and worse, with 95% confidence."""
    strengths, groups = fitted.strengths[shown], fitted.groups[shown]
    covariance = fitted.covariance[np.ix_(shown, shown)]
    variances = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
    quantiles = _student_95(fitted.samples[shown])
    margins = np.maximum.outer(quantiles, quantiles) * np.sqrt(np.maximum(variances, 0))
    ahead = (strengths[:, None] - strengths > margins) & (groups[:, None] == groups)
    return ahead.sum(axis=0).tolist(), ahead.sum(axis=1).tolist()


def _student_95(samples: Floats) -> Floats:
    """Student's t, by its series in 1/df: within 1% from three degrees of freedom."""
    inverse = 1 / np.maximum(samples - 1, 1)
    return NORMAL_95 + inverse * (2.372272 + inverse * (2.822499 + inverse * 2.555850))
