"""The crossed model: score = mean + unit + rater + residual.

A complete panel gets the analysis of variance, whose components may be negative, as in Shrout and
Fleiss's formulas. Any other design gets restricted maximum likelihood (REML), as in lme4.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.agreement.design import Design, means, sums
from analysis.agreement.estimate import Codes, Floats

# Up to this many raters (or units, if those are fewer) the equations are inverted. Beyond, they
# are solved by conjugate gradients, and the two traces that REML needs come from random probes.
_LARGEST_INVERTED = 160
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
    """Iterate "variance = sum of squared effects / their effective number" to its fixed point."""
    spread = float(design.score.std())
    score = (design.score - design.score.mean()) / spread
    order = slice(None, None, 1 if design.units >= design.raters else -1)
    equations = _Equations(*[design.unit, design.rater][order], score)
    variances = _starting_values(design, score)
    for _ in range(_MOST_ROUNDS):
        penalties = np.clip(variances[2] / np.maximum(variances[:2], 1e-300), *_PENALTY_RANGE)
        effects, numbers, squares = equations.solve(*penalties[order])
        previous = variances
        between = [
            effect @ effect / max(n, 1e-300) for effect, n in zip(effects, numbers, strict=True)
        ]
        variances = np.array([*between[order], squares / max(len(score) - 1 - sum(numbers), 1)])
        if np.abs(variances - previous).max() < equations.tolerance:
            break
    unit, rater, residual = (variances * spread**2).tolist()
    evidence = sums(design.rater, 1 - 1 / (design.company + penalties[0]))
    return Components(unit, rater, residual, effects[order][1] * spread, residual / evidence)


def _starting_values(design: Design, score: Floats) -> Floats:
    """From the variances within units and within raters, of standardised scores."""
    in_unit, in_rater = (
        np.square(score - means(codes, score)[codes]).sum() / (len(score) - count)
        for codes, count in ((design.unit, design.units), (design.rater, design.raters))
    )
    return np.maximum([1 - in_unit, 1 - in_rater, in_unit + in_rater - 1], 0.02)


class _Equations:
    """Henderson's mixed-model equations, reduced to the factor with fewer levels."""

    def __init__(self, many: Codes, few: Codes, score: Floats) -> None:
        self.many, self.few, self.score = many, few, score
        self.per_many, self.per_few = sums(many), sums(few)
        self.links = sparse.csr_array((np.ones(len(score)), (many, few)))
        self.inverted = len(self.per_few) <= _LARGEST_INVERTED
        self.tolerance = 1e-7 if self.inverted else 2e-5
        self.probes = np.eye(len(self.per_few)) if self.inverted else self._random_probes()
        self.solution = np.zeros((len(self.per_few), 1 + self.probes.shape[1]))

    def _random_probes(self) -> Floats:
        """Signs dealt out by how each level scored, so that names do not change the result."""
        size = len(self.per_few)
        count = max(2, 3000 // size)
        deviation = self.score - means(self.many, self.score)[self.many]
        key = sums(self.few, deviation**2 + np.pi * self.score**2).round(9)
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (size, count))
        probes: Floats = signs[np.argsort(np.argsort(key, kind="stable"))] / np.sqrt(count)
        return probes

    def solve(self, on_many: float, on_few: float) -> tuple[list[Floats], list[float], float]:
        """Both factors' effects, their effective numbers, and the residual sum of squares.

        Each argument is a penalty: the residual variance over that factor's.
        """
        share = 1 / (self.per_many + on_many)
        totals = sums(self.many, self.score)
        # What each level of `few` has in common with the grand mean, which is absorbed too.
        common = self.links.T @ (on_many * share)
        target = sums(self.few, self.score) - self.links.T @ (share * totals)
        mean = target.sum() / common.sum()
        targets = np.column_stack([target - common * mean, self.probes])
        self.solution = self._solved(share, common, on_few, targets)

        few = self.solution[:, 0]
        mean -= common @ few / common.sum()
        many = share * (totals - self.per_many * mean - self.links @ few)
        residuals = self.score - mean - many[self.many] - few[self.few]

        inverse = self.solution[:, 1:]
        left, right = (x - common @ x / common.sum() for x in (inverse, self.probes))
        if self.inverted:
            shared = np.sum(left * (self._gram(share**2) @ right))
        else:
            shared = share**2 @ np.einsum("ij,ij->i", self.links @ left, self.links @ right)
        shared += np.square(self.per_many * share).sum() / common.sum()
        numbers = [
            float(self.per_many @ share - on_many * shared),
            float(np.sum(self.probes * (self.probes - on_few * inverse))),
        ]
        return [many, few], numbers, float(residuals @ residuals)

    def _gram(self, weights: Floats) -> Floats:
        gram: Floats = (self.links.T @ (sparse.diags_array(weights) @ self.links)).toarray()
        return gram

    def _solved(self, share: Floats, common: Floats, penalty: float, targets: Floats) -> Floats:
        diagonal = self.per_few + penalty
        if self.inverted:
            matrix = np.diag(diagonal) - self._gram(share) - np.outer(common, common) / common.sum()
            return np.asarray(np.linalg.solve(matrix, targets), dtype=float)

        def times(x: Floats) -> Floats:
            through_many = self.links.T @ (share[:, None] * (self.links @ x))
            through_mean = np.outer(common, common @ x / common.sum())
            product: Floats = diagonal[:, None] * x - through_many - through_mean
            return product

        # Conjugate gradients on all columns at once, from the previous round's solution.
        scale = 1 / (diagonal - self.links.T @ share)[:, None]
        x = self.solution
        rest = targets - times(x)
        step = scale * rest
        size = np.sum(rest * step, axis=0)
        enough = 1e-11 * np.sum(targets * targets * scale, axis=0)
        for _ in range(len(x)):
            if np.all(size <= enough):
                break
            moved = times(step)
            length = size / np.maximum(np.sum(step * moved, axis=0), 1e-300)
            x, rest = x + length * step, rest - length * moved
            size, before = np.sum(rest * rest * scale, axis=0), size
            step = scale * rest + size / np.maximum(before, 1e-300) * step
        return x
