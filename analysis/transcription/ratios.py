"""Ratios of counts that were summed over recordings, and their 95% intervals."""

from functools import cache

import numpy as np

from analysis.transcription.segments import Ints

Interval = tuple[float, float]


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


@cache
def t_quantile(freedom: int) -> float:
    """Student's t for 95%. Importing SciPy for it would take longer than most comparisons."""
    # With t = √freedom · tan(angle), the density is proportional to cos(angle)^(freedom − 1).
    edges = np.linspace(0, min(np.pi / 2, 10 / np.sqrt(freedom)), 4001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * mass[-1], mass, edges[1:])))


def interval(parts: Ints, wholes: Ints, lowest: float = -np.inf) -> Interval | None:
    """Student's t on the recordings' residuals. It takes two recordings."""
    used = int(np.count_nonzero(wholes))
    if used < 2:
        return None
    ratio = parts.sum() / wholes.sum()
    error = np.sqrt(used / (used - 1) * np.sum((parts - ratio * wholes) ** 2)) / wholes.sum()
    reach = t_quantile(used - 1) * error
    return float(max(ratio - reach, lowest)), float(min(ratio + reach, 1))
