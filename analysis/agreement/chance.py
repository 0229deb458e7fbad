"""Chance-corrected agreement: Krippendorff's alpha, Fleiss' and Cohen's kappa, Gwet's AC1 and AC2.

Each is 1 - observed disagreement / expected disagreement. With missing ratings, kappa and AC follow
Gwet's handbook: disagreement is averaged over the units that have two ratings, and the categories'
shares over all units.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from analysis.agreement import sampling
from analysis.agreement.components import Components, variance_components
from analysis.agreement.design import Design, ratio, recode, sums
from analysis.agreement.estimate import Codes, Estimate, Floats, from_draws, undefined
from analysis.agreement.intraclass import one_way_draws

Scale = Literal["nominal", "ordinal", "interval", "ratio"]
_MOST_RATIO_VALUES = 2000


def krippendorff_alpha(design: Design, scale: Scale, parts: Components | None = None) -> Estimate:
    """`parts` saves fitting the design again, on an interval scale."""
    if obstacle := design.obstacle():
        return undefined(obstacle)
    paired = design.where(design.company > 1)
    if scale == "ordinal":
        return _ordinal_alpha(paired)
    if scale == "interval":
        value = _interval_alpha(paired)
        parts = parts if parts and paired is design else variance_components(paired)
        return from_draws(value, one_way_draws(paired, parts, value))
    values, category = np.unique(paired.score, return_inverse=True)
    count = len(category)
    if scale == "nominal":
        observed, expected = _mismatches(paired, category), 1 - sums(category) / count
    elif values[0] < 0 or len(values) > _MOST_RATIO_VALUES:
        return undefined(f"a ratio scale needs up to {_MOST_RATIO_VALUES} values, none negative")
    else:
        observed, expected = _ratio_distances(paired, values, category)
    expected = expected[category] * count / (count - 1)
    return _coefficient(paired, observed, expected.mean(), 2 * expected, np.ones(count))


def _squared_distances(design: Design) -> Floats:
    """For each score, its mean squared distance from the others of its unit."""
    squares = design.from_unit_mean(design.score) ** 2
    total = design.company * squares + sums(design.unit, squares)[design.unit]
    return ratio(total, design.company - 1)


def _mismatches(design: Design, category: Codes) -> Floats:
    same = recode(design.unit * (category.max() + 1) + category)
    return ratio(design.company - sums(same)[same], design.company - 1)


def _ratio_distances(design: Design, values: Floats, category: Codes) -> tuple[Floats, Floats]:
    distance = ratio(values[:, None] - values, values[:, None] + values) ** 2
    total = np.zeros(len(category))
    for one, distances in enumerate(distance):
        alike = sums(design.unit[category == one], size=design.units)
        total += distances[category] * alike[design.unit]
    return total / (design.company - 1), distance @ sums(category) / len(category)


def _interval_alpha(design: Design) -> float:
    return float(1 - _squared_distances(design).mean() / (2 * design.score.var(ddof=1)))


def _ordinal_alpha(design: Design) -> Estimate:
    """Krippendorff's ordinal distance is the interval distance between mid-ranks."""
    category = recode(design.score)
    shares = sums(category) / len(category)
    ranked = design.with_scores((shares.cumsum() - shares / 2 - 0.5)[category])
    value = _interval_alpha(ranked)
    # A rating also moves the ranks of all the categories above it.
    apart = ranked.from_unit_mean(ranked.score) * design.company / (design.company - 1)
    slopes = sums(category, (1 - value) * ranked.score - apart) * 2 / (ranked.score @ ranked.score)
    moves = (slopes[::-1].cumsum()[::-1] - slopes / 2)[category] / len(category)
    draws = one_way_draws(ranked, variance_components(ranked), value, moves - moves.mean())
    return from_draws(value, draws)


def category_agreement(
    design: Design, scale: Scale, points: Sequence[float] = ()
) -> dict[str, Estimate]:
    """Fleiss' kappa, AC1, and AC2 with quadratic weights. `points` may add unused categories."""
    if obstacle := design.obstacle():
        return dict.fromkeys(("kappa", "ac1", "ac2"), undefined(obstacle))
    values = np.union1d(design.score, points)
    category, count = np.searchsorted(values, design.score), len(values)
    weight = 1 / design.company
    shares = sums(category, weight, count) / design.units
    alike, slope = float(shares @ shares), 2 * shares[category]
    mismatches = _mismatches(design, category)

    def gwet(observed: Floats, total_weight: float) -> Estimate:
        factor = total_weight / (count * (count - 1))
        return _coefficient(design, observed, 1 - factor * (1 - alike), factor * slope, weight)

    result = {
        "kappa": _coefficient(design, mismatches, 1 - alike, -slope, weight),
        "ac1": gwet(mismatches, count),
        "ac2": undefined("AC2 weighs distances, and unordered categories have none"),
    }
    if scale != "nominal":
        span = float(np.ptp(values)) ** 2
        total_weight = count**2 * (1 - 2 * float(values.var()) / span)
        result["ac2"] = gwet(_squared_distances(design) / span, total_weight)
    return result


def _coefficient(
    design: Design, observed: Floats, expected: float, slope: Floats, weight: Floats
) -> Estimate:
    """`slope` is how the expected disagreement changes with the share of each score's category."""
    if expected < 1e-12:
        return undefined("chance alone would give full agreement")
    paired = weight * (design.company > 1)
    paired, weight = paired / paired.sum(), weight / weight.sum()
    disagreement = float(paired @ observed)
    pairs = paired * (disagreement - observed) / expected
    singles = weight * (slope - weight @ slope) * disagreement / expected**2
    value = 1 - disagreement / expected
    return from_draws(value, sampling.coefficient_draws(design, value, pairs, paired, singles))


def cohen_kappa(first: Codes, second: Codes) -> tuple[float, float] | None:
    """Kappa for two raters' categories and its large-sample standard error, if either varies."""
    size = int(max(first.max(), second.max())) + 1
    one, other = (sums(codes, size=size) / len(first) for codes in (first, second))
    chance, same = float(one @ other), first == second
    if chance > 1 - 1e-12:
        return None
    kappa = (float(same.mean()) - chance) / (1 - chance)
    influence = (same - (1 - kappa) * (other[first] + one[second])) / (1 - chance)
    return kappa, float(influence.std() / np.sqrt(len(first)))
