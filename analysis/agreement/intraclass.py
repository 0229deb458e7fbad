"""The six intraclass correlations of Shrout and Fleiss, and Hönig et al.'s c, on any design."""

import numpy as np
from numpy.typing import NDArray

from analysis.agreement import sampling
from analysis.agreement.components import Components
from analysis.agreement.design import Design, means, ratio, sums, varies
from analysis.agreement.estimate import Estimate, Floats, from_draws, spanning, undefined

ICC_NAMES = ("icc_1_1", "icc_2_1", "icc_3_1", "icc_1_k", "icc_2_k", "icc_3_k")
LITTLE_OVERLAP = "the raters overlap too little to tell their severity from their noise"
NO_SPREAD = "each rater gave one and the same score throughout"


def intraclass_correlations(design: Design, parts: Components | None) -> dict[str, Estimate]:
    """In an incomplete design, k is the harmonic mean of the ratings per unit."""
    if obstacle := design.obstacle():
        return dict.fromkeys(ICC_NAMES, undefined(obstacle))
    single = [_one_way(design, parts), _absolute(design, parts), _consistency(design, parts)]
    k = 1 / float(np.mean(1 / design.per_unit))
    return dict(zip(ICC_NAMES, single + [_stepped_up(one, k) for one in single], strict=True))


def _one_way(design: Design, parts: Components | None) -> Estimate:
    count, score = len(design.score), design.score - design.score.mean()
    inside = float(np.square(design.from_unit_mean(score)).sum())
    within, between = inside / (count - design.units), (score @ score - inside) / (design.units - 1)
    k = (count - design.per_unit @ design.per_unit / count) / (design.units - 1)
    value = float((between - within) / (between + (k - 1) * within))
    return from_draws(value, one_way_draws(design, parts, value))


def _absolute(design: Design, parts: Components | None) -> Estimate:
    if parts is None:
        return undefined(LITTLE_OVERLAP)
    total = parts.unit + parts.rater + parts.residual
    if total <= 1e-9 * design.score.var():
        return undefined("neither the items nor the raters differ on average")
    weight = 1 / (max(parts.rater, 1e-9 * total) + parts.severity_noise)
    value = parts.unit / total
    return from_draws(value, _absolute_draws(design, parts, value, weight))


def _consistency(design: Design, parts: Components | None) -> Estimate:
    if parts is None:
        return undefined(LITTLE_OVERLAP)
    if not _has_spread(design):
        return undefined(NO_SPREAD)
    value = parts.unit / (parts.unit + parts.residual)
    return from_draws(value, _draws(design, centred(design, parts), value))


def _stepped_up(single: Estimate, k: float) -> Estimate:
    """Spearman and Brown's formula, which has a pole at -1 / (k - 1)."""
    if not (numbers := single.numbers()):
        return single
    if 1 + (k - 1) * numbers[0] < 1e-9:
        return undefined("the items' means do not differ beyond what disagreement explains")
    value, *ends = (k * one / max(1 + (k - 1) * one, 1e-9) for one in numbers)
    return spanning(value, *(max(end, -1) for end in ends))


def rater_correlation(design: Design, parts: Components | None) -> Estimate:
    """c, the correlation between two raters.

    Where the paper's estimator does not apply, this is ICC(3,1), moved by as much as it helps to
    put all raters on one scale. On a complete panel that is the mean correlation of all pairs.
    """
    consistency = _consistency(design, parts)
    if parts is None or consistency.value is None:
        return undefined(design.obstacle() or consistency.reason)
    standard = standardised(design, parts)
    value = _papers_estimate(design)
    if value is None:
        plain, scaled = (_pair_correlation(design, z) for z in (centred(design, parts), standard))
        value = 1 - (1 - consistency.value) * (1 - scaled + 1e-12) / (1 - plain + 1e-12)
        value = max(value, -1)
    return from_draws(value, _draws(design, standard, value))


def _papers_estimate(design: Design) -> float | None:
    """(N·r² - 1) / (N - 1), where r is a rater's mean correlation with the mean of all N."""
    if not design.complete or constant_raters(design).any():
        return None
    own = design.score - means(design.rater, design.score)[design.rater]
    panel = means(design.unit, own)
    if panel.var() < 1e-12 * own.var():
        return None
    products = means(design.rater, own * panel[design.unit])
    r = np.mean(products / np.sqrt(means(design.rater, own**2) * panel.var()))
    return min(float(design.raters * r**2 - 1) / (design.raters - 1), 1)


def constant_raters(design: Design) -> NDArray[np.bool_]:
    """For each rater, whether their scores are all the same."""
    own = design.score - means(design.rater, design.score)[design.rater]
    return means(design.rater, own**2) <= 1e-18 * float(design.score.var())


def _has_spread(design: Design) -> bool:
    return not constant_raters(design.where(design.company > 1)).all()


def centred(design: Design, parts: Components | None) -> Floats:
    """The scores without their raters' severity, about their mean."""
    score = design.score if parts is None else design.score - parts.severity[design.rater]
    result: Floats = score - score.mean()
    return result


def standardised(design: Design, parts: Components | None) -> Floats:
    """Centred scores, each rater's stretched to the spread that all have on the same units.

    Two made-up ordinary ratings steady the scale of a rater who gave few.
    """
    z = centred(design, parts)
    if not varies(z):
        return z
    squares = z**2 / np.mean(z**2)
    own = sums(design.rater, squares) + 2
    usual = sums(design.rater, means(design.unit, squares)[design.unit]) + 2
    result: Floats = z * np.sqrt(usual / own / np.mean(z**2))[design.rater]
    return result


def pair_moments(design: Design, z: Floats) -> tuple[Floats, Floats]:
    """For each score, the mean product and mean square of the pairs that it is part of."""
    return z * design.others(z), (z**2 + design.others(z**2)) / 2 * (design.company > 1)


def _pair_correlation(design: Design, z: Floats) -> float:
    products, squares = pair_moments(design, z)
    return float(products.sum() / max(squares.sum(), 1e-300))


def _draws(
    design: Design, z: Floats, value: float, extra: float = 0, singles: Floats | float = 0
) -> Floats:
    """Draws of covariance / (variance + `extra`)."""
    products, squares = pair_moments(design, z)
    squares += extra * (design.company > 1)
    if squares.sum() <= 1e-18 * design.score.var():
        return np.linspace(-1, 1, sampling.DRAWS)
    influence = (products - squares * products.sum() / squares.sum()) / squares.sum()
    # A sample of S speakers understates their variance by 1/S, and its logarithm by as much again.
    by_speaker, by_unit = (
        np.square(sums(codes, z)).sum() for codes in (design.cluster, design.unit)
    )
    missed = max(by_speaker - by_unit, 0) / len(z) ** 2 / float(np.mean(z**2) + extra)
    bias = 2 * missed * (1 - value)
    return sampling.coefficient_draws(design, value, influence, squares, singles, bias)


def _absolute_draws(
    design: Design, parts: Components, value: float, weight: Floats, singles: Floats | float = 0
) -> Floats:
    """Severity counts as disagreement. Its variance rests on few raters, so it is drawn apart."""
    draws = _draws(design, centred(design, parts), value, max(parts.rater, 0), singles)
    total = parts.unit + parts.rater + parts.residual
    errors = sampling.severity_errors(parts, weight)
    return ratio(draws * total, total + errors)


def one_way_draws(
    design: Design, parts: Components | None, value: float, singles: Floats | float = 0
) -> Floats:
    """Draws of 1 - variance within units / total variance, which is also what alpha estimates."""
    if parts is None:
        return _draws(design, centred(design, None), value, singles=singles)
    # The total of a sample misses the part of severity that its raters have in common.
    share = design.per_rater / len(design.score)
    missed = float(share @ share) * max(parts.rater, 0) / float(design.score.var())
    draws = _absolute_draws(design, parts, 1 - (1 - value) / (1 + missed), share, singles)
    return draws + _team_errors(design, parts, value)


def _team_errors(design: Design, parts: Components, value: float) -> Floats:
    """Where raters hear different units, one-way figures take chance likeness for agreement.

    Raters who share units may happen to be alike, or the lenient ones to get the better units.
    """
    share = design.per_rater / len(design.score)
    severity = parts.severity - share @ parts.severity
    partners, items = (
        sums(design.rater, design.others(values)) / len(design.score)
        for values in (severity[design.rater], centred(design, parts))
    )
    partners += share**2 / (1 - share) * severity
    spread = 2 * partners @ partners + 4 * (1 - value) ** 2 * items @ items
    variance = max(parts.rater, 0) * float(spread / design.score.var() ** 2)
    return sampling.student("teams", variance, design.raters - 1)
