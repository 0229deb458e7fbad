"""How many raters are needed, after Hönig, Batliner and Nöth's "How Many Labellers Revisited".

A group's ground truth is the mean of endlessly many of its raters. All counts here are ratings per
stimulus, and all correlations are those of means corrected for severity.
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.agreement.estimate import Estimate, Floats, exactly, spanning, undefined

DEFAULT_TARGET = 0.95
_MOST_MIXES = 250_000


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
        """A model from assumed or published correlations between single raters."""
        links = [
            Link(a, b, 0, exactly(value), exactly(min(value / math.sqrt(c[a] * c[b]), 1)))
            for (a, b), value in e.items()
        ]
        return cls([Group(name, exactly(value)) for name, value in c.items()], links)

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
        counts = np.array([[ratings.get(name, 0) for name in self.names]], dtype=float)
        at = self.names.index(truth)
        return self._with_interval(lambda c, r: float(self._reach(counts, pooling, c, r)[0, at]))

    def target_correlation(self, truth: str) -> Estimate:
        """Of the present mean of the group means with a ground truth."""
        return self.pooled({group.name: group.ratings for group in self.groups}, truth)

    def need(self, group: str, target: float, truth: str | None = None) -> Need:
        """For a `truth` that is linked with the group."""

        def fewest(end: int) -> int | None:
            def enough(ratings: int) -> bool:
                numbers = self.correlation(group, ratings, truth).numbers()
                return numbers is not None and numbers[end] >= target - 1e-12

            return _first(enough)

        limit = self.correlation(group, 1e12, truth).value or 0
        return Need(fewest(0), fewest(2), fewest(1), limit)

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

    def _with_interval(self, figure: Callable[[Floats, Floats], float]) -> Estimate:
        """Add in quadrature what each input's interval does to the figure.

        The groups' c move together, since they rest on the same speakers.
        """
        value = figure(*self._values())
        ends = [[self._values(end) for end in (1, 2)]]
        ends += [[self._values(0, link, end) for end in (1, 2)] for link in self.links]
        moves = np.array([[0, *(figure(*inputs) - value for inputs in pair)] for pair in ends])
        down, up = np.linalg.norm(moves.min(axis=1)), np.linalg.norm(moves.max(axis=1))
        return spanning(value, max(value - float(down), -1), min(value + float(up), 1))


def _first(enough: Callable[[int], bool], most: int = 2**20) -> int | None:
    """The least count that is enough, if `most` is."""
    if not enough(most):
        return None
    high = 1
    while not enough(high):
        high *= 2
    low = high // 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high
