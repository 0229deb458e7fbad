"""How far a coefficient would move with other speakers and other raters.

A coefficient is linearised into an influence per score. Summed by speaker and by rater, these give
two jackknife variances at the cost of one pass. Each source of error then becomes a column of draws
from its pivot, which keeps the heavy tails that few speakers or few raters call for. The draws are
a fixed Latin hypercube, so the same ratings always give the same interval.
"""

from functools import cache

import numpy as np
from scipy import special

from analysis.agreement.components import Components
from analysis.agreement.design import Design, sums
from analysis.agreement.estimate import Floats

SEED = 1
DRAWS = 4000
_SOURCES = ("speakers", "raters", "other raters", "severity", "sentences", "teams")
_FEW_UNITS = 10
_KNOTS = np.linspace(-3.8, 3.8, 39)


@cache
def _normal(source: str, column: int = 0) -> Floats:
    strata = np.random.default_rng([SEED, _SOURCES.index(source), column]).permutation(DRAWS)
    return np.asarray(special.ndtri((strata + 0.5) / DRAWS), dtype=float)


def inflation(source: str, freedom: float) -> Floats:
    """Draws of a true variance over its estimate: freedom / χ²."""
    freedom = max(freedom, 1)
    logs = np.log(2 * special.gammaincinv(freedom / 2, special.ndtr(_KNOTS)) / freedom)
    draws: Floats = np.exp(-np.interp(_normal(source, 1), _KNOTS, logs))
    return draws


def student(source: str, variance: float, freedom: float) -> Floats:
    draws: Floats = _normal(source) * np.sqrt(variance * inflation(source, freedom))
    return draws


def jackknife(influence: Floats, share: Floats) -> tuple[float, float]:
    """The variance and its degrees of freedom, from each cluster's influence and weight."""
    count = int(np.count_nonzero(share))
    squares = np.square(influence / np.maximum(1 - share / share.sum(), 0.25))
    total = float(squares.sum())
    if total < 1e-100:
        return 0.0, 1.0
    # Satterthwaite: a variance that rests on a few clusters is itself uncertain.
    unevenness = float(np.square(squares / total).sum()) - 1 / count
    return total * (count - 1) / count, min(count - 1, 2 / max(unevenness, 1e-12))


def speaker_errors(design: Design, influence: Floats, weight: Floats, least: float = 0) -> Floats:
    """Never less than if the sentences were independent, as a few speakers may be by chance."""
    variance, freedom = jackknife(sums(design.cluster, influence), sums(design.cluster, weight))
    independent, _ = jackknife(sums(design.unit, influence), sums(design.unit, weight))
    return student("speakers", max(variance, independent, least), freedom)


def rater_errors(design: Design, influence: Floats, order: int, source: str = "raters") -> Floats:
    """What raters add beyond the noise that `speaker_errors` already holds.

    `order` is 2 for a figure built from pairs of raters, and 1 for one built from their mean.
    """
    weight = sums(design.rater, design.company >= order)
    weight /= weight.sum()
    freedom = 1 / float(weight @ weight) - 1
    scale = np.sqrt(freedom / (freedom + 1)) / np.maximum(1 - order * weight, 1 / 3)
    scaled = influence * scale[design.rater]
    between, noise = (np.square(sums(codes, scaled)).sum() for codes in (design.rater, design.cell))
    spread = np.sqrt(np.maximum(between * inflation(source, freedom) - noise, 0))
    draws: Floats = _normal(source) * spread
    return draws


def coefficient_draws(
    design: Design,
    value: float,
    pairs: Floats,
    weight: Floats,
    singles: Floats | float = 0,
    bias: float = 0,
) -> Floats:
    """Draws of an agreement coefficient.

    `pairs` is each score's influence through its comparisons with the other raters, and `singles`
    its influence by itself. `weight` is its part in the coefficient's denominator, and `bias` is
    how far the value is expected to fall short.
    """
    if value > 1 - 1e-9:
        # No disagreement shows, but some may lie in clusters not yet heard (Jeffreys's interval).
        return 1 - np.square(_normal("speakers")) / np.count_nonzero(sums(design.cluster, weight))
    errors = bias + speaker_errors(design, pairs + singles, weight, _least_variance(design, value))
    errors += rater_errors(design, 2 * pairs + singles, order=2)
    return bounded(value, errors, floor=-1 / max(float(design.company.mean()) - 1, 1))


def _least_variance(design: Design, value: float) -> float:
    """Fisher's variance of an intraclass correlation, where too few units show their own."""
    sizes = design.per_unit[design.per_unit > 1]
    if not 1 < len(sizes) < _FEW_UNITS:
        return 0
    k, rho = float(sizes.mean()), max(value, 0)
    return 2 * ((1 - rho) * (1 + (k - 1) * rho)) ** 2 / (k * (k - 1) * (len(sizes) - 1))


def bounded(value: float, errors: Floats, floor: float = -1) -> Floats:
    """Add the errors on Fisher's scale, on which `floor` and 1 are infinitely far away."""
    floor = min(floor, value - min(3 * float(np.median(np.abs(errors))), 1) - 1e-9)
    above, below = value - floor, max(1 - value, 1e-12)
    moved = np.log(above / below) + errors * (1 / above + 1 / below)
    draws: Floats = floor + (1 - floor) * special.expit(moved)
    return draws


def severity_errors(parts: Components, weight: Floats) -> Floats:
    """Draws of the true variance of severity minus its estimate, given each rater's weight."""
    weight = weight / weight.sum()
    noise = float(weight @ parts.severity_noise)
    squares = weight @ parts.severity**2
    kurtosis = float(weight @ parts.severity**4 / squares**2) if squares > 1e-100 else 3
    freedom = (1 / float(weight @ weight) - 1) / max((kurtosis - 1) / 2, 1)
    true = (parts.rater + noise) * inflation("severity", freedom) - noise
    return np.maximum(true, 0) - parts.rater
