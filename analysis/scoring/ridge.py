"""Weighted ridge regression, with the penalty chosen by leaving each speaker out.

One decomposition of the features serves every penalty, question and left-out speaker. It is made
on the smaller side, so memory never grows with the square of the number of recordings.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from analysis.scoring.features import Codes, Floats, Matrix
from analysis.scoring.folds import speaker_rows

PENALTIES = np.array([0.3, 1, 2, 4, 8, 30, 300])
"""For features whose variances add up to about 2."""


@dataclass(frozen=True)
class Fit:
    """A linear map to one question's columns."""

    coefficients: Floats
    intercept: Floats
    held_out: Floats
    """Each row as predicted without its speaker."""


def fit_ridge(x: Matrix, ys: Sequence[Floats], weights: Floats, speakers: Codes) -> list[Fit]:
    weights = weights / weights.mean()
    root = np.sqrt(weights)[:, None]
    centre = weights.astype(np.float32) @ x / len(x)
    scaled = x - centre
    scaled *= root.astype(np.float32)
    basis, variances = decompose(scaled)

    y = np.hstack(ys)
    mean = weights @ y / len(y)
    centred = (y - mean) * root
    along = basis.T @ centred.astype(np.float32)
    kept = (variances / (variances + PENALTIES[:, None])).astype(np.float32)
    residuals = np.array([centred - basis @ (share[:, None] * along) for share in kept])
    for rows in speaker_rows(speakers):
        own, level = basis[rows], root[rows] @ root[rows].T / len(x)
        for residual, share in zip(residuals, kept, strict=True):
            leverage = (own * share) @ own.T + level
            residual[rows] = np.linalg.solve(np.eye(len(rows)) - leverage, residual[rows])

    fits = []
    for columns in np.split(np.arange(y.shape[1]), np.cumsum([y.shape[1] for y in ys])[:-1]):
        best = np.square(residuals[:, :, columns]).sum(axis=(1, 2)).argmin()
        dual = basis @ (along[:, columns] / (variances + PENALTIES[best])[:, None]).astype("f4")
        coefficients = (scaled.T @ dual).astype(float)
        held_out = y[:, columns] - residuals[best][:, columns] / root
        fits.append(Fit(coefficients, mean[columns] - centre @ coefficients, held_out))
    return fits


def decompose(x: Matrix) -> tuple[Matrix, Floats]:
    """The left singular vectors and squared singular values, without the negligible ones."""
    tall = x.shape[0] > x.shape[1]
    gram = x.T @ x if tall else x @ x.T
    variances, vectors = linalg.eigh(gram, overwrite_a=True, check_finite=False, driver="evd")
    first = np.searchsorted(variances, 1e-3)
    variances, vectors = variances[first:], vectors[:, first:]
    basis = x @ (vectors / np.sqrt(variances)) if tall else np.ascontiguousarray(vectors)
    return basis, variances.astype(float)
