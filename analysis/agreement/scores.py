"""Scores per stimulus, speaker and condition: raw, and corrected for the raters' severity."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.agreement import sampling
from analysis.agreement.design import Design, means, ratio, recode, sums
from analysis.agreement.estimate import Estimate, Floats, spanning
from analysis.agreement.panel import Units
from analysis.agreement.sentences import split_noise

# A unit's own scatter is averaged with that of all units, which counts as this many more items.
_POOLED_ITEMS = 4

# A true mean lies on its scale, so intervals stop at the scale's ends.
Ends = tuple[float, float]
ENDLESS: Ends = (-np.inf, np.inf)


def score_table(units: Units, ends: Ends = ENDLESS) -> pd.DataFrame:
    """A row per unit. An interval is missing where no raters overlap to show their noise.

    The intervals are for other raters and, above the stimulus, for other sentences as well.
    """
    panel = units.panel
    ratings = sums(units.of_rating)
    table = pd.DataFrame({units.level: units.names, "ratings": ratings.astype(int)})
    table["raters"] = units.design.per_unit.astype(int)
    raw = means(units.of_rating, panel.design.score)
    margins = _margins(units)
    for name, score, margin in zip(("raw", "corrected"), (raw, units.scores), margins, strict=True):
        table[name] = score
        table[f"{name}_low"] = np.minimum(np.clip(score - margin, *ends), score)
        table[f"{name}_high"] = np.maximum(np.clip(score + margin, *ends), score)
    return table


def overall_mean(design: Design, ends: Ends = ENDLESS) -> Estimate:
    """The raw mean of all ratings."""
    mean, count = float(design.score.mean()), len(design.score)
    influence = (design.score - mean) / count
    errors = sampling.speaker_errors(design, influence, np.ones(count))
    errors += sampling.rater_errors(design, influence, order=1)
    return spanning(mean, *np.clip(mean + np.quantile(errors, [0.025, 0.975]), *ends))


def error_variances(units: Units) -> Floats:
    """Of each corrected stimulus score about its true value; NaN where raters do not overlap."""
    design, parts = units.design, units.parts
    if parts is None:
        return _variance_within(units) / design.per_unit
    return parts.residual / design.per_unit + _severity_left(units)


def _variance_within(units: Units) -> float:
    design = units.panel.design
    freedom = len(design.score) - design.units
    inside = design.from_unit_mean(design.score)
    return float(inside @ inside) / freedom if freedom else np.nan


def _severity_left(units: Units) -> Floats:
    """The variance that errors in the estimated severities leave in each unit's score."""
    parts = units.panel.parts
    if parts is None or units.panel.design.complete:
        return np.zeros(len(units.names))
    between = max(parts.rater, 0)
    unknown = ratio(between * parts.severity_noise, between + parts.severity_noise)
    return sums(
        units.design.unit, sums(units.cell, units.weight) ** 2 * unknown[units.design.rater]
    )


def _margins(units: Units) -> tuple[Floats, Floats]:
    """Half the width of the raw and of the corrected scores' intervals."""
    design, parts = units.panel.design, units.panel.parts
    residual = parts.residual if parts else _variance_within(units)
    noise = residual * sums(units.of_rating, units.weight**2)
    freedom = np.full(len(noise), design.residual_freedom if parts else len(noise), dtype=float)
    if units.sentences.max() > 1:
        scatter, freedom = _item_scatter(units)
        split = split_noise(units)
        noise = np.fmax(scatter, noise) + (split.liking if split else 0) * units.concentration
    between = max(parts.rater, 0) if parts else 0
    share = sums(units.cell) / sums(units.of_rating)[units.design.unit]
    raw = between * sums(units.design.unit, share**2)
    # Correction removes the differences between these raters, but not what they have in common.
    corrected = np.minimum(between / design.raters + _severity_left(units), raw)

    def margin(noise: Floats, severity: Floats) -> Floats:
        total = noise + severity
        doubt = noise**2 / np.maximum(freedom, 1) + severity**2 / max(design.raters - 1, 1)
        quantile = special.stdtrit(ratio(total**2, doubt, 1), 0.975)
        return np.asarray(quantile * np.sqrt(total), dtype=float)

    return margin(noise, raw), margin(noise, corrected)


def _item_scatter(units: Units) -> tuple[Floats, Floats]:
    """The variance of each unit's mean over its items, and its degrees of freedom.

    The items are stimuli, or speakers where a condition has several.
    """
    design, unit = units.panel.design, units.of_stimulus
    speaker = means(design.unit, design.cluster).astype(np.intp)
    pairing = recode(unit * (speaker.max() + 1) + speaker)
    several = sums(means(pairing, unit).astype(np.intp))[unit] > 1
    item = recode(np.where(several, pairing, -1 - np.arange(len(unit))))
    owner = means(item, unit).astype(np.intp)
    values = means(item, means(design.unit, units.panel.corrected))
    squares = sums(owner, (values - means(owner, values)[owner]) ** 2)
    count = sums(owner)
    pooled = squares.sum() / (count - 1).sum()
    borrowed = np.minimum(_POOLED_ITEMS, (count - 1).sum() - (count - 1))
    freedom = count - 1 + borrowed
    return (squares + borrowed * pooled) / freedom / count, freedom


def disputed(units: Units, count: int = 10) -> pd.DataFrame:
    """The stimuli whose ratings differ most once severity is taken out, with at least two."""
    design = units.design
    squares = sums(design.unit, design.from_unit_mean(units.panel.corrected) ** 2)
    # Two ratings are easily far apart by chance, so each spread starts from the usual one.
    usual = squares.sum() / max(len(design.score) - design.units, 1)
    rank = (squares + 2 * usual) / (design.per_unit + 1)
    return _top(units, np.where(squares > 1e-12 * design.score.var(), rank, 0), count)


def disputed_categories(units: Units, count: int = 10) -> pd.DataFrame:
    """The stimuli with the most ratings outside their commonest category, as a share."""
    design = units.design
    same = recode(design.unit * len(design.score) + recode(design.score))
    commonest = np.zeros(design.units)
    np.maximum.at(commonest, design.unit, sums(same)[same])
    return _top(units, (design.per_unit - commonest) / (design.per_unit + 1), count)


def _top(units: Units, rank: Floats, count: int) -> pd.DataFrame:
    worst = [at for at in np.argsort(-rank.round(12), kind="stable")[:count] if rank[at] > 0]
    given = [sorted(units.design.score[units.design.unit == at].tolist()) for at in worst]
    return pd.DataFrame({"stimulus": units.names[worst], "scores": pd.Series(given, dtype=object)})
