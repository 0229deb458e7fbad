"""Each rater's severity, inconsistency, correlation with the others, drift, speed and flags."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from analysis.agreement.design import Design, ratio, recode, sums
from analysis.agreement.estimate import Codes, Floats
from analysis.agreement.intraclass import centred
from analysis.agreement.panel import Panel

FEWEST_TO_JUDGE = 10
# Standard errors by which a rater must fall short before a flag is raised.
_EVIDENCE = 2.3


def rater_table(panel: Panel, nominal: bool = False) -> pd.DataFrame:
    """A row per rater. A figure is NaN where the rater has too few ratings for it.

    Severity is the rater's offset in scale points, positive for higher scores. Inconsistency is
    the standard deviation of their noise. Drift is how far their offset moved from their first
    rating to their last. On a nominal question, the correlation is a kappa with the others.
    """
    design = panel.design
    table = pd.DataFrame({"rater": panel.raters, "ratings": design.per_rater.astype(int)})
    table["compared"] = sums(design.rater, design.company > 1).astype(int)
    figures = _nominal_figures(panel) if nominal else _numeric_figures(panel)
    flag = np.full(design.raters, "", dtype=object)
    for name, columns in figures:
        if name in ("random", "reversed"):
            flag[(columns[0] > 0) & (table["compared"] >= FEWEST_TO_JUDGE)] = name
        else:
            table[[name, f"{name}_low", f"{name}_high"]] = np.column_stack(columns)
    flag[_constant(design)] = "constant"
    table["flag"] = flag
    table["repeats"], table["repeat_difference"] = _repeats(panel, nominal)
    if "response_ms" in panel.first:
        seconds = panel.first["response_ms"].astype(float) / 1000
        table["seconds"] = seconds.groupby(design.rater).median().to_numpy()
    return table


def severity(panel: Panel) -> list[Floats]:
    """Each rater's offset from the panel, with its interval."""
    design, parts = panel.design, panel.parts
    if parts is None:
        return [np.full(design.raters, np.nan)] * 3
    noise, between = parts.severity_noise, max(parts.rater, 0)
    variance = noise if design.complete else ratio(between * noise, between + noise)
    margin = special.stdtrit(design.residual_freedom, 0.975) * np.sqrt(variance)
    return [parts.severity, parts.severity - margin, parts.severity + margin]


def inconsistency(panel: Panel) -> list[Floats]:
    """A residual also holds the noise of the unit's other raters, which is taken out in turns."""
    design = panel.design
    paired = sums(design.rater, design.company > 1)
    if panel.parts is None:
        return [np.full(design.raters, np.nan)] * 3
    observed = sums(design.rater, design.from_unit_mean(panel.corrected) ** 2)
    observed *= ratio(paired, paired - 1)
    own, part = sums(design.rater, 1 - 2 / design.company), 1 / design.company**2
    variance = np.full(design.raters, panel.parts.residual)
    for _ in range(12):
        shared = sums(design.unit, variance[design.rater])[design.unit] * part
        variance = variance * ratio(observed, own * variance + sums(design.rater, shared))
    value = np.where(paired >= 3, np.sqrt(variance), np.nan)
    freedom = np.maximum(sums(design.rater, (1 - 1 / design.company) ** 2) - 1, 1)
    return [value, *(value * np.sqrt(freedom / special.chdtri(freedom, p)) for p in (0.025, 0.975))]


def _numeric_figures(panel: Panel) -> Iterator[tuple[str, list[Floats]]]:
    design = panel.design
    yield "severity", severity(panel)
    yield "inconsistency", inconsistency(panel)
    z = centred(design, panel.parts)
    paired = (design.company > 1).astype(float)
    count = sums(design.rater, paired)
    r = _Regression(design.rater, design.others(z), design.score, paired).r
    yield "correlation", fisher_interval(np.where(count > 3, r, np.nan), count)
    if "position" in panel.first:
        yield (
            "drift",
            _drift(
                design,
                panel.first["position"].to_numpy(float, na_value=np.nan),
                z - design.others(z),
            ),
        )
    if design.raters > 2:
        r, expected, scatter = _against_consensus(design, z)
        evidence = np.sqrt(np.maximum(count - 3, 0))
        shortfall = (_fisher(expected) - _fisher(r)) * evidence
        short = shortfall > _EVIDENCE
        # Over few ratings a guesser may correlate by luck, but still scatters far more than others.
        wild = (shortfall > 1.2) & (r < 0.7 * expected) & (scatter > 2.8)
        yield "random", [(wild | (short & (r < expected / 2))).astype(float)]
        negative = (r < -expected / 2) & (_fisher(r) * evidence < -1.65)
        yield "reversed", [(short & negative).astype(float)]


class _Regression:
    """Each rater's least-squares line of y on x."""

    def __init__(self, rater: Codes, x: Floats, y: Floats, weight: Floats) -> None:
        self.count = sums(rater, weight)
        dx, dy = (v - ratio(sums(rater, weight * v), self.count)[rater] for v in (x, y))
        self.xx, self.xy, self.yy = (sums(rater, weight * v) for v in (dx * dx, dx * dy, dy * dy))
        varied = (self.xx > 1e-18 * x.var()) & (self.yy > 1e-18 * y.var())
        self.r = np.clip(ratio(self.xy, np.sqrt(self.xx * self.yy) * varied, np.nan), -1, 1)


def _fisher(r: Floats) -> Floats:
    return np.arctanh(np.clip(r, -0.999999, 0.999999))


def fisher_interval(r: Floats, count: Floats) -> list[Floats]:
    margin = 1.96 / np.sqrt(np.maximum(count - 3, 0.25))
    low, high = np.tanh(_fisher(r) - margin), np.tanh(_fisher(r) + margin)
    return [r, np.minimum(low, r), np.maximum(high, r)]


def _against_consensus(design: Design, z: Floats) -> tuple[Floats, Floats, Floats]:
    """Each rater's r with the trusted others, an ordinary rater's, and their variances' ratio.

    Trust grows with that correlation, so one bad rater among three does not drag the others down.
    The expectation allows for raters whose stimuli hardly differ or had few other raters.
    """
    paired = (design.company > 1).astype(float)
    trust = np.ones(design.raters)
    for _ in range(5):
        weight = trust[design.rater]
        others = design.company - 1
        consensus = design.others(weight * z) * others / (design.others(weight) * others + 0.5)
        line = _Regression(design.rater, consensus, design.score, paired)
        steady = np.nan_to_num(line.r) * line.count / (line.count + 3)
        trust = ((1 + steady) / 2) ** 5
        trust /= np.quantile(trust, 0.75)
        trust = np.minimum(trust, 1)
    slope = max(float(trust @ line.xy) / max(float(trust @ line.xx), 1e-300), 0)
    left = trust @ (line.yy - slope * line.xy) / max(float(trust @ (line.count - 1)), 1)
    signal = slope**2 * line.xx
    noise = max(float(left), 0) * (line.count - 1)
    scatter = ratio(line.yy - 2 * slope * line.xy + signal, noise)
    return line.r, np.sqrt(ratio(signal, signal + noise)), scatter


def _drift(design: Design, position: Floats, residual: Floats) -> list[Floats]:
    usable = (design.company > 1) & np.isfinite(position)
    position = np.where(usable, position, 0)
    line = _Regression(design.rater, position, residual, usable.astype(float))
    # Evenly spread positions span √12 standard deviations.
    span = np.sqrt(12 * ratio(line.xx, line.count))
    slope = ratio(line.xy, line.xx * (line.count >= FEWEST_TO_JUDGE), np.nan)
    freedom = np.maximum(line.count - 2, 1)
    error = np.sqrt(ratio(np.maximum(line.yy - slope * line.xy, 0) / freedom, line.xx))
    margin = special.stdtrit(freedom, 0.975) * error
    return [slope * span, (slope - margin) * span, (slope + margin) * span]


def _nominal_figures(panel: Panel) -> Iterator[tuple[str, list[Floats]]]:
    design = panel.design.with_scores(recode(panel.design.score).astype(float))
    category, paired = design.score.astype(np.intp), design.company > 1
    count = sums(design.rater, paired)
    matches = _share_alike(design) * paired
    chance = (sums(category) / len(category))[category] * paired
    gain = matches - chance
    room = count - sums(design.rater, chance)
    kappa = ratio(sums(design.rater, gain), room * (count > 3), np.nan)
    scatter = sums(design.rater, gain**2) - ratio(sums(design.rater, gain) ** 2, count)
    error = ratio(np.sqrt(np.maximum(scatter, 0) + 0.25), room)
    yield "correlation", [kappa, kappa - 1.96 * error, np.minimum(kappa + 1.96 * error, 1)]
    if design.raters > 2 and not np.isnan(kappa).all():
        usual = np.nanmedian(kappa)
        yield "random", [((kappa < usual / 2) & (usual - kappa > _EVIDENCE * error)).astype(float)]


def _share_alike(design: Design) -> Floats:
    """For each score, the share of its unit's other raters who gave the same."""
    same = recode(design.unit * len(design.score) + recode(design.score))
    return ratio(sums(same)[same] - 1, design.company - 1)


def _constant(design: Design) -> Codes:
    """Raters who give one answer 95% of the time, unless the others mostly do the same."""
    answer = recode(design.rater * len(design.score) + recode(design.score))
    habitual = sums(answer)[answer] >= 0.95 * design.per_rater[design.rater]
    if not habitual.any():
        return np.array([], dtype=np.intp)
    compared = sums(design.rater, habitual & (design.company > 1))
    echoed = ratio(sums(design.rater, habitual * _share_alike(design)), compared)
    return np.flatnonzero((sums(design.rater, habitual) >= FEWEST_TO_JUDGE) & (echoed < 0.7))


def _repeats(panel: Panel, nominal: bool) -> tuple[Codes, Floats]:
    """How many repeats, and their mean distance from the first answer (nominal: share changed)."""
    design = panel.design
    rater = design.rater[panel.repeated]
    change = np.abs(panel.repeats["score"].to_numpy() - design.score[panel.repeated])
    count = sums(rater, size=design.raters)
    total = sums(rater, change > 0 if nominal else change, design.raters)
    return count.astype(np.intp), ratio(total, count, np.nan)
