"""What an analysis is told, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from analysis.agreement.chance import Scale
from analysis.agreement.estimate import Estimate
from analysis.agreement.links import Correlation
from analysis.agreement.panel import Level
from analysis.agreement.planner import DEFAULT_TARGET, Model, Need


@dataclass(frozen=True)
class Options:
    """By question: `scales` overrides the guess, and `points` lists the scale's values.

    `stimuli` is how many the study has, rated or not. `cefr` holds speakers' levels.
    """

    level: Level = "stimulus"
    target: float = DEFAULT_TARGET
    scales: Mapping[str, Scale] = field(default_factory=dict)
    points: Mapping[str, Sequence[float]] = field(default_factory=dict)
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


@dataclass(frozen=True)
class Forecast:
    """`reliability` is the present scores' correlation with the group's ground truth.

    `more_raters` is how many more, as busy as the present ones, would bring the ratings needed.
    """

    reliability: Estimate
    need: Need | None = None
    more_raters: int | None = None


@dataclass(frozen=True, eq=False)
class Result:
    """One group's ratings of one question. `history` holds alpha by the ratings given so far."""

    question: str
    group: str
    scale: Scale
    counts: Counts
    coefficients: dict[str, Estimate]
    forecast: Forecast
    notes: list[str]
    raters: pd.DataFrame
    pairs: pd.DataFrame
    scores: dict[Level, pd.DataFrame]
    disputed: pd.DataFrame
    history: list[tuple[int, Estimate]]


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
