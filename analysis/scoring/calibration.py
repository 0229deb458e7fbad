"""From a model's raw output to the question's scale, with a 90% prediction interval.

Everything here is learnt from predictions for speakers whom the model had not heard. Ratings bunch
at a scale's good end, so both the curve and the width of the interval vary along the scale.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from analysis.scoring.features import Codes, Floats
from analysis.scoring.folds import speaker_sums
from analysis.scoring.targets import Scale, Target

COVERAGE = 0.9
KNOTS = (0, 0.03, 0.12, 0.3, 0.55, 0.85, 1)
STIFFNESS = 3.0
"""How many recordings' worth of belief holds the curve to a straight line."""
EVENNESS = 30.0
"""Likewise for an interval of the same width everywhere."""


@dataclass(frozen=True)
class Predictions:
    """For a number: one column each of the value and of the interval's ends.

    For a choice: each option's probability in `values`, and in `high` a 1 for each option that
    the panel might well choose. `low` is then 0.
    """

    values: Floats
    low: Floats
    high: Floats

    @classmethod
    def unknown(cls, rows: int, scale: Scale) -> "Predictions":
        return cls(*np.full((3, rows, len(scale.options) or 1), np.nan))

    @property
    def known(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.values[:, 0]))

    def put(self, rows: Codes, some: "Predictions") -> None:
        self.values[rows], self.low[rows], self.high[rows] = some.values, some.low, some.high

    def take(self, rows: Codes) -> "Predictions":
        return Predictions(self.values[rows], self.low[rows], self.high[rows])


@dataclass(frozen=True)
class Calibration:
    knots: Floats
    """Raw outputs, a row per column of the target."""
    curve: Floats
    """The value at each knot."""
    margins: Floats
    """For a number, the interval's ends at each knot, from the value. For a choice, the least
    probability at which an option stays possible."""
    shared: float = 1
    """The part of the error's variance that a speaker's recordings have in common."""

    def apply(self, raw: Floats, scale: Scale) -> Predictions:
        values = follow(raw, self.knots, self.curve, scale)
        if scale.options:
            least = np.minimum(self.margins[0, 0], values.max(axis=1, keepdims=True))
            return Predictions(values, np.zeros_like(values), (values >= least).astype(float))
        low, high = (values + np.interp(raw, self.knots[0], margin) for margin in self.margins)
        return Predictions(values, *np.clip([low, high], scale.low, scale.high))


def follow(raw: Floats, knots: Floats, curve: Floats, scale: Scale) -> Floats:
    """Between knots the curve is straight, and beyond them it carries on to the scale's ends."""
    values = np.empty_like(raw)
    for column, (x, y) in enumerate(zip(knots, curve, strict=True)):
        segment = np.searchsorted(x[1:-1], raw[:, column])
        slopes = np.diff(y) / np.diff(x)
        values[:, column] = y[segment] + slopes[segment] * (raw[:, column] - x[segment])
    if scale.options:
        values = values.clip(1e-3, 1)
        return np.asarray(values / values.sum(axis=1, keepdims=True))
    return values.clip(scale.low, scale.high)


def calibrate(held_out: Floats, target: Target, speakers: Codes, bend: bool) -> Calibration:
    """Unless it may `bend`, the curve leaves the raw output as it is."""
    scale = target.scale
    knots = np.quantile(held_out, KNOTS, axis=0).T
    knots += np.arange(len(KNOTS)) * 1e-6 * max(scale.high - scale.low, 1e-3)
    weights = target.weights / target.weights.mean()
    columns = zip(held_out.T, target.values.T, knots, strict=True)
    curve = np.array([rising_curve(x, y, weights, at) for x, y, at in columns]) if bend else knots
    values = follow(held_out, knots, curve, scale)
    # The errors of few speakers understate those of the next one.
    missed = max(1 - COVERAGE * (1 + 0.5 / len(np.unique(speakers))), 0)
    if scale.options:
        of_chosen = values[np.arange(len(values)), target.values.argmax(axis=1)]
        return Calibration(knots, curve, np.full((1, 1), np.quantile(of_chosen, missed)))
    errors = (target.values - values)[:, 0]
    shares = hats(held_out[:, 0], knots[0])
    usual = np.abs(errors).mean() + 1e-12
    sizes = (np.abs(errors) @ shares + EVENNESS * usual) / (shares.sum(axis=0) + EVENNESS)
    relative = errors / (shares @ sizes)
    below, above = np.quantile(relative, [missed / 2, 1 - missed / 2])
    margins = np.outer([min(below, 0), max(above, 0)], sizes)
    return Calibration(knots, curve, margins, shared_part(relative, speakers))


def shared_part(errors: Floats, speakers: Codes) -> float:
    """The correlation between two errors for one speaker; 1 if no speaker has two."""
    count, total, square = speaker_sums(errors[:, None] ** np.arange(3), speakers).T
    pairs = count @ (count - 1)
    if not pairs or not square.any():
        return 1
    return float(np.clip((total**2 - square).sum() / pairs / np.mean(errors**2), 0, 1))


def hats(x: Floats, knots: Floats) -> Floats:
    """Each value's share in the two knots around it."""
    return np.column_stack([np.interp(x, knots, one) for one in np.eye(len(knots))])


def rising_curve(x: Floats, y: Floats, weights: Floats, knots: Floats) -> Floats:
    """The least-squares curve through the knots that never falls, as its values there."""
    ramps = np.clip(x[:, None], knots[:-1], knots[1:]) - knots[:-1]
    centre, mean = weights @ ramps / len(x), weights @ y / len(x)
    root = np.sqrt(weights)
    bends = np.diff(np.eye(len(knots) - 1), axis=0) * np.sqrt(STIFFNESS) * x.std()
    design = np.vstack([(ramps - centre) * root[:, None], bends])
    slopes, _ = nnls(design, np.r_[(y - mean) * root, np.zeros(len(bends))])
    return np.asarray(mean - centre @ slopes + np.r_[0, np.cumsum(slopes * np.diff(knots))])
