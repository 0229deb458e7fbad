"""Correlations between scores: across groups, across questions, and with self-assessment."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.agreement import sampling
from analysis.agreement.design import means, ratio, recode, sums, varies
from analysis.agreement.estimate import Codes, Estimate, Floats, from_draws, spanning, undefined
from analysis.agreement.intraclass import pair_moments, standardised
from analysis.agreement.panel import Units
from analysis.agreement.planner import Group, Link, variance_of_mean

# Hönig et al.'s places for CEFR levels on a five-point scale with 1 best.
CEFR_SCORES = {"A1": 5, "A2": 4.2, "B1": 3.4, "B2": 2.6, "C1": 1.8, "C2": 1, "NATIVE": 0.2}
SELF = "self-assessment"
_FEWEST_UNITS = 4


@dataclass(frozen=True)
class Correlation:
    """Pearson's r between one group's corrected scores on two questions."""

    group: str
    first: str
    second: str
    level: str
    units: int
    r: Estimate


@dataclass(frozen=True, eq=False)
class _Overlap:
    """The units that two sets of scores share: their places in each, and their clusters."""

    first: Codes
    second: Codes
    cluster: Codes

    @classmethod
    def of(cls, units: Units, places: Codes) -> "_Overlap":
        """`places` holds each unit's place in the second set, or -1."""
        first = np.flatnonzero(places >= 0)
        cluster = recode(means(units.design.unit, units.design.cluster)[first])
        several = len(first) > 0 and cluster.max() > 0
        return cls(first, places[first], cluster if several else np.arange(len(first)))

    def obstacle(self, x: Floats, y: Floats) -> str:
        if len(self.first) < _FEWEST_UNITS:
            return f"fewer than {_FEWEST_UNITS} items have both scores"
        return "" if varies(x[self.first]) and varies(y[self.second]) else "the scores do not vary"

    def errors(self, influence: Floats) -> Floats:
        by_cluster = sampling.jackknife(sums(self.cluster, influence), sums(self.cluster))
        alone, _ = sampling.jackknife(influence, np.ones(len(influence)))
        return sampling.student("speakers", max(by_cluster[0], alone), by_cluster[1])


def _standard(values: Floats) -> Floats:
    result: Floats = (values - values.mean()) / values.std()
    return result


def _spread_over(units: Units, places: Codes, values: Floats) -> Floats:
    """A value per shared unit, as a value per cell; 0 for the other units."""
    return sums(places, values, units.design.units)[units.design.unit]


def score_correlation(units: Units, other: "Units | Mapping[str, float]") -> tuple[int, Estimate]:
    """The units in common, and r with other scores or with a known value per unit."""
    if isinstance(other, Units):
        overlap, y = _Overlap.of(units, other.names.get_indexer(units.names)), other.scores
    else:
        y = np.array([other.get(name, np.nan) for name in units.names], dtype=float)
        overlap = _Overlap.of(units, np.where(np.isnan(y), -1, np.arange(len(y))))
    count = len(overlap.first)
    if obstacle := overlap.obstacle(units.scores, y):
        return count, undefined(obstacle)
    x, y = _standard(units.scores[overlap.first]), _standard(y[overlap.second])
    r = float(np.clip(x @ y / count, -1, 1))
    errors = overlap.errors((x * y - r * (x**2 + y**2) / 2) / count)
    errors += _rater_errors(units, overlap.first, (y - r * x) / count, "raters")
    if isinstance(other, Units):
        errors += _rater_errors(other, overlap.second, (x - r * y) / count, "other raters")
    return count, from_draws(r, sampling.bounded(r, errors))


def _rater_errors(units: Units, places: Codes, slope: Floats, source: str) -> Floats:
    """`slope` is how the figure changes with each shared unit's standardised score."""
    design = units.design
    pull = design.from_unit_mean(means(units.cell, units.panel.corrected)) / design.company
    influence = pull * _spread_over(units, places, slope / units.scores[places].std())
    return sampling.rater_errors(design, influence, 1, source)


def self_assessment(levels: Mapping[str, str]) -> dict[str, float]:
    """Each speaker's CEFR level on the paper's scale. Other entries are left out."""
    written = {speaker: level.strip().upper() for speaker, level in levels.items()}
    return {speaker: CEFR_SCORES[at] for speaker, at in written.items() if at in CEFR_SCORES}


def link(first: tuple[Group, Units, Floats], second: tuple[Group, Units, Floats]) -> Link:
    """From each group with its units and the raters that each unit's score is worth.

    As in the paper, e follows from the correlation of the two groups' means.
    """
    (a, one, _), (b, other, _) = first, second
    overlap = _Overlap.of(one, other.names.get_indexer(one.names))
    count = len(overlap.first)
    c, d = a.c.numbers(), b.c.numbers()
    obstacle = overlap.obstacle(one.scores, other.scores)
    if obstacle or c is None or d is None or min(c[0], d[0]) <= 0:
        missing = undefined(obstacle or "a group has no ground truth until its own raters agree")
        return Link(a.name, b.name, count, missing, missing)
    r = float(np.corrcoef(one.scores[overlap.first], other.scores[overlap.second])[0, 1])
    v = variance_of_mean(first[2][overlap.first], c[0]).mean()
    e = r * math.sqrt(v * variance_of_mean(second[2][overlap.second], d[0]).mean())
    both = [math.sqrt(max(x, 0) * max(y, 0)) for x, y in zip(c, d, strict=True)]
    truths = e / both[0]
    errors = _truth_errors(one, other, overlap, truths)
    # Skewed towards the side away from 1, but not confined there: the estimate may well pass 1.
    low, high = np.quantile(sampling.bounded(min(truths, 1) / 1.1, errors / 1.1), [0.025, 0.975])
    ends = np.clip([truths, low * 1.1, high * 1.1], -1, 1)
    down = math.hypot((ends[0] - ends[1]) * both[0], truths * (both[0] - both[1]))
    up = math.hypot((high * 1.1 - ends[0]) * both[0], truths * (both[2] - both[0]))
    return Link(
        a.name, b.name, count, spanning(e, max(e - down, -1), min(e + up, 1)), spanning(*ends)
    )


def _truth_errors(one: Units, other: Units, overlap: _Overlap, truths: float) -> Floats:
    """Linearise covariance across groups / √(product of the covariances within them)."""
    sides = [(one, overlap.first, "raters"), (other, overlap.second, "other raters")]
    count = len(overlap.first)
    scaled = []
    for units, places, _ in sides:
        design = units.design
        z = standardised(design, units.parts)
        z = z - means(design.unit, z)[places].mean()
        products, squares = pair_moments(design, z)
        paired = _spread_over(units, places, np.ones(count)) * (design.company > 1)
        weight = ratio(paired / design.company, np.full(len(z), paired @ (1 / design.company)))
        true = max(float(weight @ products), 0.01 * float(squares.mean()), 1e-300)
        within = weight * (products - weight @ products) / true
        scaled.append((z / math.sqrt(true), within))
    unit_means = [means(s[0].design.unit, z)[s[1]] for s, (z, _) in zip(sides, scaled, strict=True)]
    across = unit_means[0] * unit_means[1]
    influence = (across - across.mean()) / count
    errors = np.zeros(sampling.DRAWS)
    for (units, places, source), (z, within), theirs in zip(
        sides, scaled, unit_means[::-1], strict=True
    ):
        design = units.design
        influence -= truths / 2 * sums(design.unit, within)[places]
        own = z * _spread_over(units, places, theirs)
        own -= _spread_over(units, places, np.full(count, across.mean()))
        by_rater = own / design.company / count - truths * within
        errors += sampling.rater_errors(design, by_rater, 2, source)
    return errors + overlap.errors(influence)
