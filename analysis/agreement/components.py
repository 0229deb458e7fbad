"""The crossed model: score = mean + unit + rater + residual.

A complete panel gets the analysis of variance, whose components may be negative, as in Shrout and
Fleiss's formulas. Any other design gets restricted maximum likelihood (REML), as in lme4.
Where raters hear whole runs of a speaker's sentences, speakers get an effect of their own, or else
a team that happened to hear good speakers would pass for lenient.
"""

from dataclasses import dataclass

import numpy as np

from analysis.agreement.design import Design, means, sums
from analysis.agreement.estimate import Codes, Floats
from analysis.agreement.mixed_equations import MixedEquations

_PENALTY_RANGE = (1e-6, 1e8)
_MOST_ROUNDS = 300


@dataclass(frozen=True, eq=False)
class Components:
    """Three variances, and each rater's offset from the panel with its error variance."""

    unit: float
    rater: float
    residual: float
    severity: Floats
    severity_noise: Floats


def variance_components(design: Design) -> Components | None:
    """None where the raters overlap too little to tell their severity from their noise."""
    if design.obstacle() or design.residual_freedom < 1:
        return None
    return _analysis_of_variance(design) if design.complete else _reml(design)


def _analysis_of_variance(design: Design) -> Components:
    score = design.score - design.score.mean()
    severity, by_unit = means(design.rater, score), means(design.unit, score)
    residuals = score - severity[design.rater] - by_unit[design.unit]
    residual = float(residuals @ residuals) / design.residual_freedom
    return Components(
        unit=float(by_unit.var(ddof=1)) - residual / design.raters,
        rater=float(severity.var(ddof=1)) - residual / design.units,
        residual=residual,
        severity=severity,
        severity_noise=np.full(design.raters, residual / design.units),
    )


def _reml(design: Design) -> Components:
    spread = float(design.score.std())
    score = (design.score - design.score.mean()) / spread
    sentences = sums(means(design.unit, design.cluster).astype(np.intp))
    factors = [design.unit, design.rater]
    variances = _starting_values(design, score)
    if len(sentences) < design.units and _heard_in_runs(design):
        factors.append(design.cluster)
        variances = np.array([variances[0] / 2, variances[1], variances[0] / 2, variances[2]])
    variances, effects = _converged(factors, score, variances)
    unit, rater, *speaker, residual = (variances * spread**2).tolist()
    # Speakers add to the variance between two units as often as those have different speakers.
    unit += sum(speaker) * (1 - sentences @ (sentences - 1) / design.units / (design.units - 1))
    evidence = sums(design.rater, 1 - 1 / (design.company + max(residual / (unit + 1e-100), 1e-6)))
    return Components(unit, rater, residual, effects[1] * spread, residual / evidence)


def _heard_in_runs(design: Design) -> bool:
    """Whether raters' units cluster by speaker clearly more than dealing at random would give."""
    share = sums(design.cluster) / len(design.score)
    heard = sums(design.cell)
    expected = design.per_rater[design.rater] @ share[design.cluster]
    squares = heard @ heard - 2 * expected + design.per_rater @ design.per_rater * (share @ share)
    return bool(squares > 1.25 * len(design.score))


def _converged(
    factors: list[Codes], score: Floats, variances: Floats
) -> tuple[Floats, list[Floats]]:
    """Find where each variance equals its sum of squared effects over their effective number.

    Merely repeating that update crawls when a variance is small, since the effects are then shrunk
    towards it. So each step is lengthened by the shrinkage, and by less after it overshoots.
    """
    equations, counts = MixedEquations(factors, score), [sums(codes) for codes in factors]
    boldness, step = np.ones(len(variances)), np.zeros(len(variances))
    for _ in range(_MOST_ROUNDS):
        penalties = np.clip(variances[-1] / np.maximum(variances[:-1], 1e-300), *_PENALTY_RANGE)
        effects, numbers, squares = equations.solve(penalties)
        totals = np.array([*(effect @ effect for effect in effects), squares])
        updated = totals / np.maximum([*numbers, max(len(score) - 1 - numbers.sum(), 1)], 1e-300)
        kept = [count / (count + penalty) for count, penalty in zip(counts, penalties, strict=True)]
        stretch = np.array([*(one.sum() / (one @ one) for one in kept), 1])
        boldness[step * (updated - variances) < 0] /= 2
        step = (updated - variances) * (1 + boldness * (stretch - 1))
        moved = np.maximum(variances + step, np.minimum(updated, variances / 10))
        variances, change = moved, np.abs(moved - variances).max()
        if change < equations.tolerance:
            break
    return variances, effects


def _starting_values(design: Design, score: Floats) -> Floats:
    """From the variances within units and within raters, of standardised scores."""
    in_unit, in_rater = (
        np.square(score - means(codes, score)[codes]).sum() / (len(score) - count)
        for codes, count in ((design.unit, design.units), (design.rater, design.raters))
    )
    return np.maximum([1 - in_unit, 1 - in_rater, in_unit + in_rater - 1], 0.02)
