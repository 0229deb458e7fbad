"""The coefficients and forecasts of one question, for callers who need no more than those."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.agreement.chance import Scale, category_agreement, krippendorff_alpha
from analysis.agreement.estimate import Estimate, undefined
from analysis.agreement.intraclass import ICC_NAMES, intraclass_correlations
from analysis.agreement.links import link
from analysis.agreement.panel import Level, Panel, Units, prepared
from analysis.agreement.planner import Group, Model, Need
from analysis.agreement.scores import error_variances
from analysis.agreement.sentences import Consistency, consistency

COEFFICIENTS = ("alpha", *ICC_NAMES, "c", "kappa", "ac1", "ac2")
MOST_ORDINAL_POINTS = 11
NOMINAL = "the answers are unordered categories, which have no mean"


@dataclass(frozen=True)
class Forecast:
    """`reliability` is the present scores' correlation with the group's ground truth.

    `more_raters` is how many more, as busy as the present ones, would bring the ratings needed.
    """

    reliability: Estimate
    need: Need | None = None
    more_raters: int | None = None


def guess_scale(scores: "pd.Series[float]") -> Scale:
    whole = bool((scores == scores.round()).all())
    return "ordinal" if whole and scores.max() - scores.min() < MOST_ORDINAL_POINTS else "interval"


def panels(rows: pd.DataFrame) -> dict[str, Panel]:
    """Each group's panel, from the prepared ratings of one question."""
    return {str(group): Panel.of(own) for group, own in rows.groupby("group", observed=True)}


def alpha(units: Units, scale: Scale) -> Estimate:
    """At the scale's level for stimuli, and at the interval level for means."""
    if units.level == "stimulus" and scale != "interval":
        return krippendorff_alpha(units.design, scale)
    if scale == "nominal":
        return undefined(NOMINAL)
    return krippendorff_alpha(units.design, "interval", units.parts)


def unit_coefficients(
    units: Units, scale: Scale, c: Estimate, points: Sequence[float] = ()
) -> dict[str, Estimate]:
    found = {"alpha": alpha(units, scale), "c": c}
    missing = NOMINAL
    if scale != "nominal":
        found |= intraclass_correlations(units.design, units.parts)
        missing = "it counts categories, and these scores have too many values"
    few = len(np.union1d(units.design.score, points)) <= MOST_ORDINAL_POINTS
    if units.level != "stimulus":
        missing = NOMINAL if scale == "nominal" else "it applies to single ratings, not to means"
    elif few or scale in ("nominal", "ordinal"):
        found |= category_agreement(units.design, scale, points)
    return {name: found.get(name, undefined(missing)) for name in COEFFICIENTS}


def coefficients(
    ratings: pd.DataFrame, scale: Scale, level: Level = "stimulus", points: Sequence[float] = ()
) -> dict[str, Estimate]:
    """Every coefficient for one group and question: rater, stimulus, score and perhaps speaker."""
    rows = prepared(ratings)
    units = Panel.of(rows).by(level) if len(rows) else None
    if units is None:
        return dict.fromkeys(COEFFICIENTS, undefined(f"no {level} has been rated"))
    c = undefined(NOMINAL) if scale == "nominal" else consistency(units).c
    return unit_coefficients(units, scale, c, points)


def corrected_scores(ratings: pd.DataFrame) -> pd.DataFrame:
    """For one question: group, stimulus, ratings, raw, corrected and the latter's error_variance.

    The error variance is NaN in a group where no stimulus has two raters.
    """
    tables = []
    for group, panel in panels(prepared(ratings)).items():
        units, design = panel.stimulus_units, panel.design
        table = {"group": group, "stimulus": units.names, "ratings": design.per_unit.astype(int)}
        table["raw"] = np.bincount(design.unit, design.score) / design.per_unit
        table |= {"corrected": units.scores, "error_variance": error_variances(units)}
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def panel_model(ratings: pd.DataFrame, level: Level = "stimulus") -> Model:
    """The planner's model for one question. It omits groups whose raters do not agree at all."""
    levelled = {group: panel.by(level) for group, panel in panels(prepared(ratings)).items()}
    return fitted_model({name: (u, consistency(u)) for name, u in levelled.items() if u})


def fitted_model(groups: Mapping[str, tuple[Units, Consistency]]) -> Model:
    sides = []
    for name, (units, found) in groups.items():
        ratings = 1 / float(np.mean(1 / found.worth)) / found.listeners
        sides.append((Group(name, found.c, ratings, found.listeners), units, found.worth))
    links = [link(first, second) for first, second in itertools.combinations(sides, 2)]
    return Model([group for group, _, _ in sides if (group.c.value or 0) > 1e-4], links)


def forecast(model: Model, group: str, units: Units, target: float, unrated: int) -> Forecast:
    """For a group that is in the model."""
    reliability = model.correlation(group, model.groups[model.names.index(group)].ratings)
    need = model.need(group, target)
    if need.ratings is None:
        return Forecast(reliability, need)
    design = units.panel.design
    reached = (reliability.value or 0) >= target
    owed = float(unrated * need.ratings)
    if not reached:
        owed += max(float(np.maximum(need.ratings - design.per_unit, 0).sum()), 1)
    return Forecast(reliability, need, math.ceil(owed / design.typical_load - 1e-9))
