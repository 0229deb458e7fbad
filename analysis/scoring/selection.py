"""The paper's learner: five features, picked one at a time, under least squares."""

from collections.abc import Sequence

import numpy as np

from analysis.scoring.features import Codes, Floats, Matrix
from analysis.scoring.folds import speaker_folds
from analysis.scoring.ridge import Fit

FEATURES = 5
ROWS_PER_FEATURE = 4
FOLDS = 10


def fit_selection(x: Matrix, ys: Sequence[Floats], weights: Floats, speakers: Codes) -> list[Fit]:
    """The held-out predictions repeat the selection in each fold; it would flatter otherwise."""
    table = np.hstack([np.ones((len(x), 1)), x, *ys])
    features = 1 + x.shape[1]
    columns = np.split(np.arange(features, table.shape[1]), np.cumsum([y.shape[1] for y in ys]))
    rooted = table * np.sqrt(weights / weights.mean())[:, None]
    products = rooted.T @ rooted
    most = int(np.clip(len(x) // ROWS_PER_FEATURE, 1, FEATURES))

    def solve(sums: Floats, own: Codes) -> Floats:
        return select(sums[:features, :features], sums[:features, own], most)

    held_out = [np.empty_like(y) for y in ys]
    for _, test in speaker_folds(speakers, FOLDS):
        tested = rooted[test]
        others = products - tested.T @ tested
        for predicted, own in zip(held_out, columns, strict=False):
            predicted[test] = table[test, :features] @ solve(others, own)
    solutions = [solve(products, own) for own in columns[:-1]]
    return [Fit(b[1:], b[0], predicted) for b, predicted in zip(solutions, held_out, strict=True)]


def select(xx: Floats, xy: Floats, most: int) -> Floats:
    """Coefficients from the sums of products, zero but for column 0 and the `most` best others.

    Each step takes the feature that most reduces the squared error, given those taken before.
    """
    chosen = [0]
    for _ in range(most):
        through = np.linalg.solve(xx[np.ix_(chosen, chosen)], xx[chosen])
        novel = xx.diagonal() - (xx[chosen] * through).sum(axis=0)
        useful = np.square(xy - through.T @ xy[chosen]).sum(axis=1)
        # A near copy of what is chosen would make the coefficients huge and unreadable.
        distinct = novel > 0.1 * xx.diagonal() + 1e-9
        if not distinct.any():
            break
        chosen.append(int(np.where(distinct, useful / novel.clip(min=1e-9), -1).argmax()))
    coefficients = np.zeros_like(xy)
    coefficients[chosen] = np.linalg.solve(xx[np.ix_(chosen, chosen)], xy[chosen])
    return coefficients
