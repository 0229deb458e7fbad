"""A figure with its 95% interval, or the reason why there is none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Estimate:
    """Either all three numbers are finite, or they are None and `reason` says why."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str = ""

    def numbers(self) -> tuple[float, float, float] | None:
        if self.value is None or self.low is None or self.high is None:
            return None
        return self.value, self.low, self.high


def undefined(reason: str) -> Estimate:
    return Estimate(reason=reason)


def exactly(value: float) -> Estimate:
    return Estimate(value, value, value)


def spanning(value: float, *ends: float) -> Estimate:
    """The interval from the least to the greatest of `ends`, widened to hold the value."""
    return Estimate(float(value), float(min(value, *ends)), float(max(value, *ends)))


def from_draws(value: float, draws: Floats) -> Estimate:
    """The central 95% of the draws of a coefficient, which lies between -1 and 1."""
    return spanning(value, *np.clip(np.quantile(draws, [0.025, 0.975]), -1, 1))
