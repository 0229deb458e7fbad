"""How many raters are needed, after Hönig, Batliner and Nöth's "How Many Labellers Revisited".

A group's ground truth is the mean of endlessly many of its raters. All counts here are ratings per
stimulus, and all correlations are those of means corrected for severity.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.agreement.estimate import Estimate, Floats, exactly, spanning, undefined

DEFAULT_TARGET = 0.95
_MOST_MIXES = 250_000
# Every count up to 500, steps of 2% up to a million, and one that stands for endlessly many.
_COUNTS = np.r_[1:500, np.geomspace(500, 1e6, 385).round(), 1e15]


@dataclass(frozen=True)
class Group:
    """`ratings` is the number per stimulus that the present scores are worth.

    One rating per stimulus brings `listeners` raters with correlation `c` to each unit.
    """

    name: str
    c: Estimate
    ratings: float = 0
    listeners: float = 1


@dataclass(frozen=True)
class Link:
    """Two groups: e between one rater of each, and the correlation of their ground truths."""

    first: str
    second: str
    units: int
    e: Estimate
    truths: Estimate


@dataclass(frozen=True)
class Need:
    """Ratings per stimulus: the likeliest number, and the range that the band allows.

    None means that no number is enough. `limit` is what endlessly many would reach.
    """

    ratings: int | None
    fewest: int | None
    most: int | None
    limit: float


@dataclass(frozen=True)
class Mix:
    """`pooling` is "ratings" for the mean of all ratings, or "groups" for that of group means."""

    ratings: dict[str, int]
    cost: float
    correlation: float
    pooling: str


def variance_of_mean(n: Floats | float, c: Floats | float) -> Floats:
    """v(n, c): the variance of the mean of n standardised raters."""
    return np.asarray(c + (1 - c) / n, dtype=float)


@dataclass(frozen=True)
class Model:
    """Groups whose c is positive, and how their ground truths relate. Links may be missing."""

    groups: list[Group]
    links: list[Link]

    @classmethod
    def assumed(cls, c: Mapping[str, float], e: Mapping[tuple[str, str], float]) -> "Model":
        """From correlations between single raters. An e that is too high means one shared truth."""
        links = []
        for (a, b), value in e.items():
            most = math.sqrt(c[a] * c[b])
            links.append(Link(a, b, 0, exactly(min(value, most)), exactly(min(value / most, 1))))
        return cls([Group(name, exactly(value)) for name, value in c.items()], links)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Model":
        """From what `dataclasses.asdict` gives."""
        groups = [Group(**one | {"c": Estimate(**one["c"])}) for one in stored["groups"]]
        links = [
            Link(**one | {name: Estimate(**one[name]) for name in ("e", "truths")})
            for one in stored["links"]
        ]
        return cls(groups, links)

    @property
    def names(self) -> list[str]:
        return [group.name for group in self.groups]

    def linked(self, *names: str) -> bool:
        """Whether all these groups are in the model, with every two of them related."""
        known = {frozenset((k.first, k.second)) for k in self.links if k.truths.value is not None}
        pairs = itertools.combinations(set(names), 2)
        return set(names) <= set(self.names) and all(frozenset(pair) in known for pair in pairs)

    def correlation(self, group: str, ratings: float, truth: str | None = None) -> Estimate:
        """Of a group's mean with a ground truth: by default, its own."""
        return self.pooled({group: ratings}, truth or group)

    def pooled(self, ratings: Mapping[str, float], truth: str, pooling: str = "groups") -> Estimate:
        """The correlation of several groups' pooled score with one ground truth."""
        if not self.linked(*ratings, truth):
            return undefined("it needs groups that agree within themselves and share stimuli")
        counts = {name: np.array([float(count)]) for name, count in ratings.items()}
        return spanning(*self._only(*ratings, truth)._band(counts, truth, pooling)[:, 0])

    def curve(self, group: str, ratings: Floats, truth: str) -> Floats:
        """Three rows: the correlation with a linked truth at each count, and its band's ends."""
        return self._only(group, truth)._band({group: ratings}, truth, "groups")

    def target_correlation(self, truth: str) -> Estimate:
        """Of the present mean of the group means with a ground truth."""
        return self.pooled({group.name: group.ratings for group in self.groups}, truth)

    def need(self, group: str, target: float, truth: str | None = None) -> Need:
        """For a `truth` that is linked with the group."""
        curve = self.curve(group, _COUNTS, truth or group)
        likely, most, fewest = (
            int(_COUNTS[enough.argmax()]) if enough.any() else None
            for enough in curve[:, :-1] >= target - 1e-12
        )
        return Need(likely, fewest, most, round(float(curve[0, -1]), 8))

    def worth(self, correlation: float, group: str, truth: str | None = None) -> float | None:
        """The ratings per stimulus whose mean has this correlation with the ground truth.

        None if no number of them has, or if the model does not know.
        """
        if not self.linked(group, truth or group):
            return None
        c, truths = self._values()
        at = self.names.index(group)
        limit = truths[at, self.names.index(truth or group)]
        if correlation >= limit or limit <= 0:
            return None
        reliability = (max(correlation, 0) / limit) ** 2
        raters = reliability * (1 - c[at]) / (c[at] * (1 - reliability))
        return float(raters / self.groups[at].listeners)

    def cheapest(
        self, prices: Mapping[str, float], target: float, truths: Sequence[str]
    ) -> Mix | None:
        """The cheapest ratings per stimulus that reach the target with each of these truths."""
        prices = {name: price for name, price in prices.items() if name in self.names}
        if not prices or not self.linked(*prices, *truths):
            return None
        counts = self._candidates(list(prices), target, truths)
        columns = [self.names.index(truth) for truth in truths]
        poolings = ("ratings", "groups")
        reach = np.array(
            [self._reach(counts, way, *self._values())[:, columns].min(axis=1) for way in poolings]
        ).round(12)
        cost = (counts @ [prices.get(name, 0) for name in self.names]).round(9)
        best = reach.max(axis=0)
        enough = np.flatnonzero(best >= target)
        if len(enough) == 0:
            return None
        order = np.lexsort((-best[enough], counts[enough].sum(axis=1), cost[enough]))
        at = enough[order[0]]
        ratings = {name: int(n) for name, n in zip(self.names, counts[at], strict=True) if n}
        return Mix(ratings, float(cost[at]), float(best[at]), poolings[reach[:, at].argmax()])

    def _candidates(self, priced: list[str], target: float, truths: Sequence[str]) -> Floats:
        """Every mix of small numbers, and each group alone with as many as it needs."""
        most = min(int(_MOST_MIXES ** (1 / len(priced))), 500)
        sizes = [most if name in priced else 1 for name in self.names]
        rows = [np.indices(sizes).reshape(len(sizes), -1).T[1:]]
        for name in priced:
            alone = max(self.need(name, target, truth).ratings or 1 for truth in truths)
            rows.append(np.array([[alone * (name == other) for other in self.names]]))
        return np.vstack(rows).astype(float)

    def _reach(self, counts: Floats, pooling: str, c: Floats, truths: Floats) -> Floats:
        """For each row of counts, the pooled score's correlation with each ground truth."""
        weights = counts if pooling == "ratings" else (counts > 0).astype(float)
        raters = np.where(counts > 0, counts, 1) * [group.listeners for group in self.groups]
        covariances = weights @ (truths * np.sqrt(np.outer(c, c)))
        variance = np.sum(weights * (covariances + weights * (1 - c) / raters), axis=1)
        reach: Floats = covariances / np.sqrt(np.maximum(variance, 1e-300)[:, None] * c)
        return np.clip(reach, -1, 1)

    def _values(
        self, c_end: int = 0, link: Link | None = None, end: int = 0
    ) -> tuple[Floats, Floats]:
        """The c and the truths' correlations, with all c, or one link, at an interval's end."""
        c = np.array([(group.c.numbers() or (0, 0, 0))[c_end] for group in self.groups])
        truths, names = np.eye(len(c)), self.names
        for one in self.links:
            if (numbers := one.truths.numbers()) and {one.first, one.second} <= set(names):
                a, b = names.index(one.first), names.index(one.second)
                truths[a, b] = truths[b, a] = numbers[end if one is link else 0]
        return np.maximum(c, 1e-12), truths

    def _only(self, *names: str) -> "Model":
        links = [link for link in self.links if link.first in names and link.second in names]
        return Model([group for group in self.groups if group.name in names], links)

    def _band(self, ratings: Mapping[str, Floats], truth: str, pooling: str) -> Floats:
        """Add in quadrature what each input's interval does to the correlation.

        The groups' c move together, since they rest on the same speakers.
        """
        columns = np.broadcast_arrays(*(ratings.get(name, 0.0) for name in self.names))
        counts, at = np.column_stack(columns), self.names.index(truth)

        def reach(c: Floats, truths: Floats) -> Floats:
            return self._reach(counts, pooling, c, truths)[:, at]

        value = reach(*self._values())
        ends = [[self._values(end) for end in (1, 2)]]
        ends += [[self._values(0, link, end) for end in (1, 2)] for link in self.links]
        moves = np.array([[reach(*inputs) - value for inputs in pair] for pair in ends])
        down = np.linalg.norm(moves.min(axis=1, initial=0), axis=0)
        up = np.linalg.norm(moves.max(axis=1, initial=0), axis=0)
        return np.clip(np.array([value, value - down, value + up]), -1, 1)
