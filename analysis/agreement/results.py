"""What an analysis is told, and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from analysis.agreement.chance import Scale
from analysis.agreement.estimate import Estimate, undefined
from analysis.agreement.figures import NOMINAL, Forecast, alpha
from analysis.agreement.links import Correlation
from analysis.agreement.pairs import pair_table
from analysis.agreement.panel import LEVELS, Level, Panel, Units
from analysis.agreement.planner import DEFAULT_TARGET, Mix, Model
from analysis.agreement.raters import rater_table
from analysis.agreement.scores import Ends, disputed, disputed_categories, overall_mean, score_table
from experiments.errors import InputError

_HISTORY_STEPS = 6


@dataclass(frozen=True)
class Options:
    """By question: `scales` overrides the guess, and `points` labels each of the scale's values.

    `ends` are a scale's lowest and highest value, where they are known.
    `stimuli` is how many the study has, rated or not. `cefr` holds speakers' levels.
    """

    level: Level = "stimulus"
    target: float = DEFAULT_TARGET
    scales: Mapping[str, Scale] = field(default_factory=dict)
    points: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    ends: Mapping[str, Ends] = field(default_factory=dict)
    stimuli: int = 0
    cefr: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Counts:
    """`ratings` are first judgements, and `parts` the sets of raters that share no stimulus."""

    ratings: int
    repeats: int
    raters: int
    stimuli: int
    unrated_stimuli: int
    speakers: int
    units: int
    parts: int
    complete: bool
    ratings_per_stimulus: float
    stimuli_per_unit: float


@dataclass(frozen=True, eq=False)
class Result:
    """One group's ratings of one question. The tables are computed when first asked for."""

    question: str
    group: str
    scale: Scale
    counts: Counts
    coefficients: dict[str, Estimate]
    forecast: Forecast
    notes: list[str]
    panel: Panel
    units: Units
    ends: Ends

    @property
    def nominal(self) -> bool:
        return self.scale == "nominal"

    @property
    def alpha_scale(self) -> Scale:
        return self.scale if self.units.level == "stimulus" else "interval"

    @cached_property
    def mean(self) -> Estimate:
        return undefined(NOMINAL) if self.nominal else overall_mean(self.panel.design, self.ends)

    @cached_property
    def raters(self) -> pd.DataFrame:
        return rater_table(self.panel, self.nominal)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return pair_table(self.units, self.nominal)

    @cached_property
    def scores(self) -> dict[Level, pd.DataFrame]:
        """For each level at which the stimuli have names."""
        levels = () if self.nominal else LEVELS
        found = (self.units if at == self.units.level else self.panel.by(at) for at in levels)
        return {units.level: score_table(units, self.ends) for units in found if units}

    @cached_property
    def disputed(self) -> pd.DataFrame:
        return (disputed_categories if self.nominal else disputed)(self.panel.stimulus_units)

    @cached_property
    def history(self) -> list[tuple[int, Estimate]]:
        """Alpha by the number of ratings given so far, if it is known when they were given."""
        first = self.units.panel.first
        if "answered_at" not in first or first["answered_at"].nunique() < _HISTORY_STEPS:
            return []
        given, steps = first.sort_values("answered_at", kind="stable"), []
        for step in range(1, _HISTORY_STEPS):
            count = step * len(given) // _HISTORY_STEPS
            if earlier := Panel.of(given.iloc[:count]).by(self.units.level):
                steps.append((count, alpha(earlier, self.scale)))
        return [*steps, (len(given), self.coefficients["alpha"])]


@dataclass(frozen=True, eq=False)
class Analysis:
    """`models` holds the planner's model for each question that is not nominal."""

    options: Options
    results: list[Result]
    models: dict[str, Model]
    correlations: list[Correlation]

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(result.question for result in self.results))

    def of(self, question: str) -> list[Result]:
        return [result for result in self.results if result.question == question]

    def cheapest(self, prices: Mapping[str, float]) -> dict[str, Mix | None]:
        """For each question, the mix that reaches the target with every ground truth."""
        groups = sorted({result.group for result in self.results})
        if unknown := sorted(set(prices) - set(groups)):
            raise InputError(f"There is no group “{unknown[0]}”. Choose among {', '.join(groups)}.")
        return {
            question: model.cheapest(prices, self.options.target, model.names)
            for question, model in self.models.items()
            if model.groups
        }
