"""Agreement between two raters at a time."""

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.agreement.chance import cohen_kappa
from analysis.agreement.design import Design, means, ratio, recode, sums
from analysis.agreement.estimate import Floats
from analysis.agreement.panel import Units
from analysis.agreement.raters import fisher_interval

FEWEST_SHARED = 10
MOST_RATERS = 200


def pair_table(units: Units, nominal: bool = False) -> pd.DataFrame:
    """Pearson's r (nominal: Cohen's kappa) for the most active raters' pairs that overlap enough.

    The value is NaN where one of the two never varied on the units that they share.
    """
    active = np.sort(np.argsort(-units.design.per_rater, kind="stable")[:MOST_RATERS])
    design = units.design.where(np.isin(units.design.rater, active))

    def matrix(values: Floats) -> sparse.csc_array:
        return sparse.csc_array((values, (design.unit, design.rater)))

    heard = matrix(np.ones(len(design.score)))
    shared = (heard.T @ heard).toarray()
    first, second = np.nonzero(np.triu(shared >= FEWEST_SHARED, 1))
    count = shared[first, second]
    effect = _design_effect(design, count)
    if nominal:
        answers = matrix(recode(design.score).astype(float) + 1)
        figures = np.array([_kappa(answers, *pair) for pair in np.c_[first, second].tolist()])
        value, error = figures.reshape(-1, 2).T
        margin = 1.96 * error * np.sqrt(effect)
        columns = [value, np.maximum(value - margin, -1), np.minimum(value + margin, 1)]
    else:
        score = (design.score - design.score.mean()) / (design.score.std() or 1)
        totals, squares = ((matrix(values).T @ heard).toarray() for values in (score, score**2))
        spread = squares - ratio(totals**2, shared)
        spread *= spread > 1e-9
        products = (matrix(score).T @ matrix(score)).toarray() - ratio(totals * totals.T, shared)
        r = ratio(products, np.sqrt(spread * spread.T), np.nan)[first, second]
        columns = fisher_interval(np.clip(r, -1, 1), count / effect)
    names = units.panel.raters[active]
    return pd.DataFrame(
        {"first": names[first], "second": names[second], "units": count.astype(int)}
        | dict(zip(("value", "low", "high"), columns, strict=True))
    )


def _kappa(answers: sparse.csc_array, first: int, second: int) -> tuple[float, float]:
    one, other = (slice(*answers.indptr[at : at + 2]) for at in (first, second))
    _, here, there = np.intersect1d(
        answers.indices[one], answers.indices[other], assume_unique=True, return_indices=True
    )
    codes = answers.data[one][here].astype(np.intp), answers.data[other][there].astype(np.intp)
    return cohen_kappa(*codes) or (np.nan, np.nan)


def _design_effect(design: Design, shared: Floats) -> Floats:
    """By how much a speaker's sentences, being alike, raise the variance of a correlation."""
    z = design.score - means(design.rater, design.score)[design.rater]
    size = sums(design.cell)
    if size.max() == 1 or z.var() == 0:
        return np.ones(len(shared))
    alike = (np.square(sums(design.cell, z)).sum() - z @ z) / (size @ (size - 1)) / z.var()
    sentences = np.maximum(shared / (design.cluster.max() + 1), 1)
    effect: Floats = 1 + (sentences - 1) * float(np.clip(alike, 0, 1)) ** 2
    return effect
