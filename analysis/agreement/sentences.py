"""c for speakers or conditions, where raters heard only some of each one's sentences.

Hönig et al.'s raters heard all of them. A rater who hears fewer is noisier, but only in the part
that varies from sentence to sentence; a liking for the speaker stays. Separating the two gives the
c of a rater who hears everything, whatever the design, which is what the planner needs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.agreement import sampling
from analysis.agreement.design import means, ratio, sums
from analysis.agreement.estimate import Estimate, Floats, spanning
from analysis.agreement.intraclass import rater_correlation
from analysis.agreement.panel import Units

_FEWEST_CELLS = 10


@dataclass(frozen=True, eq=False)
class Consistency:
    """c, and how many raters with that c each unit's present score is worth.

    `listeners` is how many such raters one rating per stimulus brings to a unit: 1, unless the
    design only shows the c of raters who hear a single sentence.
    """

    c: Estimate
    worth: Floats
    listeners: float = 1.0
    note: str = ""


@dataclass(frozen=True)
class Noise:
    """A rating's residual variance: the part shared within a cell, its error, and the rest."""

    liking: float
    liking_error: float
    rest: float


def consistency(units: Units) -> Consistency:
    as_heard = rater_correlation(units.design, units.parts)
    heard = sums(units.cell)
    if np.array_equal(heard, units.sentences[units.design.unit]):
        return Consistency(as_heard, units.design.per_unit)
    noise = split_noise(units)
    c = _hearing_everything(units, as_heard, noise) if noise else None
    if noise is None or c is None:
        note = (
            f"c is that of raters who hear {heard.mean():.1f} of each {units.level}'s "
            f"{units.sentences.mean():.1f} stimuli, as these did."
        )
        listeners = max(float(units.sentences.mean() / heard.mean()), 1)
        return Consistency(as_heard, 1 / units.concentration, listeners, note)
    one = noise.liking + noise.rest / units.sentences
    now = noise.liking * units.concentration + noise.rest * sums(units.of_rating, units.weight**2)
    note = (
        f"Raters heard {heard.mean():.1f} of each {units.level}'s {units.sentences.mean():.1f} "
        "stimuli. Alpha and the intraclass correlations describe those means; c and the forecast "
        "are for raters who hear all."
    )
    return Consistency(c, ratio(one, now, 1), note=note)


def split_noise(units: Units) -> Noise | None:
    """From the products of a rater's residuals on two stimuli of one unit."""
    design, parts = units.panel.design, units.panel.parts
    if parts is None:
        return None
    residual = design.from_unit_mean(units.panel.corrected)
    residual -= means(design.rater, residual)[design.rater]
    residual *= design.company > 1
    products = sums(units.cell, residual) ** 2 - sums(units.cell, residual**2)
    heard = sums(units.cell, design.company > 1)
    pairs = heard * (heard - 1)
    if np.count_nonzero(pairs) < _FEWEST_CELLS:
        return None
    # Taking out each rater's own mean makes their residuals negatively correlated, and hides the
    # liking of a rater who heard few units.
    load = design.per_rater[units.design.rater]
    visible = float(pairs @ ratio(load - heard, load - 1) / pairs.sum())
    if visible < 0.25:
        return None
    kept = _covariance_kept(units)
    shared = products.sum() / kept + parts.residual * float(pairs @ (1 / load) / pairs.sum())
    scatter = products - pairs * products.sum() / pairs.sum()
    error = max(np.linalg.norm(scatter), np.linalg.norm(sums(units.design.unit, scatter))) / kept
    shared = float(np.clip(shared, 0, parts.residual))
    return Noise(shared / visible, float(error) / visible, parts.residual - shared)


def _covariance_kept(units: Units) -> float:
    """Over all pairs of ratings in a cell, the share of a covariance that residuals still show."""
    design = units.panel.design
    part, heard = 1 / design.company, sums(units.cell)
    links = sparse.csr_array((np.sqrt(part), (design.unit, units.cell)))
    by_cell = design.per_unit @ design.per_unit < heard @ heard
    shared = np.square((links.T @ links if by_cell else links @ links.T).data).sum() - design.units
    return float(heard @ (heard - 1) - 2 * sums(units.cell, part) @ (heard - 1) + shared)


def _hearing_everything(units: Units, as_heard: Estimate, noise: Noise) -> Estimate | None:
    parts, numbers = units.parts, as_heard.numbers()
    if parts is None or numbers is None or not 1e-6 < numbers[0] < 1 - 1e-6 or parts.unit <= 0:
        return None
    each = float(np.mean(1 / units.sentences))
    true = parts.unit - _sentence_variance(units, noise) * (_shared_sentences(units) - each)
    error = noise.liking + noise.rest * each
    if true <= 0 or error <= 0:
        return None
    # On the scale of log odds, c moves with the ratio of true variance to error.
    value, low, high = (np.log(max(c, 1e-9) / max(1 - c, 1e-9)) for c in numbers)
    moved = value + np.log(true / error * parts.residual / parts.unit)
    wrong = sampling.student("sentences", noise.liking_error**2, units.design.units - 1)
    errors = np.maximum(noise.liking + wrong * (1 - each), 0) + noise.rest * each + 1e-12
    least, most = np.square(np.log(np.quantile(errors, [0.025, 0.975]) / error))
    # The interval as heard already holds the uncertainty of the cells' own residual.
    counted = 1.96**2 * 2 / units.design.residual_freedom
    down = np.sqrt((value - low) ** 2 + max(most - counted, 0))
    up = np.sqrt((high - value) ** 2 + max(least - counted, 0))
    return spanning(*(1 / (1 + np.exp(-odds)) for odds in (moved, moved - down, moved + up)))


def _sentence_variance(units: Units, noise: Noise) -> float:
    """The true variance between the stimuli of one unit."""
    score = units.panel.design.score
    within = score - means(units.cell, score)[units.cell]
    return max(float(within @ within) / (len(score) - len(units.design.score)) - noise.rest, 0)


def _shared_sentences(units: Units) -> float:
    """The share of `_sentence_variance` that two raters' means of a unit have in common."""
    stimulus, part = units.panel.design.unit, 1 / sums(units.cell)[units.cell]
    shared = sums(units.of_stimulus, sums(stimulus, part) ** 2 - sums(stimulus, part**2))
    raters = units.design.per_unit
    return float(np.mean(ratio(shared, raters * (raters - 1))[raters > 1]))
