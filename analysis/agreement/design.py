"""Who rated what, as one entry per score. Nothing here grows with units × raters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.agreement.estimate import Codes, Floats


def recode(values: NDArray[Any]) -> Codes:
    """Codes from 0 without gaps, in the order of the values."""
    return np.unique(values, return_inverse=True)[1]


def sums(codes: Codes, values: NDArray[Any] | None = None, size: int = 0) -> Floats:
    """The sum of the values for each code, or each code's count."""
    return np.bincount(codes, values, size).astype(float, copy=False)


def means(codes: Codes, values: NDArray[Any]) -> Floats:
    return sums(codes, values) / sums(codes)


def ratio(top: Floats, bottom: Floats, otherwise: float = 0.0) -> Floats:
    """`top / bottom` wherever the latter is positive."""
    quotients: Floats = np.divide(
        top, bottom, out=np.full(top.shape, float(otherwise)), where=bottom > 0
    )
    return quotients


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding."""
    return len(values) > 0 and bool(np.ptp(values) > 1e-12 * np.abs(values).max())


@dataclass(frozen=True, eq=False)
class Design:
    """At most one score per unit and rater. A unit is a stimulus, a speaker or a condition.

    All four arrays have an entry per score, and codes have no gaps. Units of one `cluster` (a
    speaker's sentences) are not independent.
    """

    unit: Codes
    rater: Codes
    cluster: Codes
    score: Floats

    @cached_property
    def per_unit(self) -> Floats:
        return sums(self.unit)

    @cached_property
    def per_rater(self) -> Floats:
        return sums(self.rater)

    @property
    def units(self) -> int:
        return len(self.per_unit)

    @property
    def raters(self) -> int:
        return len(self.per_rater)

    @property
    def complete(self) -> bool:
        return len(self.score) == self.units * self.raters

    @property
    def typical_load(self) -> float:
        """The scores of the rater behind a typical score; those who just began count for little."""
        return float(self.per_rater @ self.per_rater) / len(self.score)

    @cached_property
    def company(self) -> Floats:
        """For each score, how many scores its unit has, itself included."""
        return self.per_unit[self.unit]

    @cached_property
    def cell(self) -> Codes:
        """A code for each pairing of cluster and rater."""
        if self.cluster.max() + 1 == self.units:
            return np.arange(len(self.score))
        return recode(self.cluster * self.raters + self.rater)

    @cached_property
    def parts(self) -> int:
        """How many sets of raters there are that share no unit with the rest."""
        size = self.units + self.raters
        edges = (np.ones(len(self.score), bool), (self.unit, self.units + self.rater))
        return int(connected_components(sparse.csr_array(edges, (size, size)), directed=False)[0])

    @property
    def residual_freedom(self) -> int:
        """The degrees of freedom left once every unit and every rater has an effect."""
        return len(self.score) - self.units - self.raters + self.parts

    def others(self, values: Floats) -> Floats:
        """For each score, the mean of the other raters' values for its unit, or 0 without any."""
        return ratio(sums(self.unit, values)[self.unit] - values, self.company - 1)

    def from_unit_mean(self, values: Floats) -> Floats:
        return values - (sums(self.unit, values) / self.per_unit)[self.unit]

    def with_scores(self, score: Floats) -> "Design":
        return replace(self, score=score)

    def where(self, keep: NDArray[np.bool_]) -> "Design":
        if keep.all():
            return self
        unit, rater, cluster = (recode(c[keep]) for c in (self.unit, self.rater, self.cluster))
        return Design(unit, rater, cluster, self.score[keep])

    def obstacle(self) -> str:
        """Why no agreement at all can be computed, if that is so."""
        if self.raters < 2:
            return "there is only one rater"
        if np.count_nonzero(self.per_unit > 1) < 2:
            return "fewer than two items have been rated by more than one rater"
        if not varies(self.score[self.company > 1]):
            return "all the ratings that can be compared are the same"
        return ""
