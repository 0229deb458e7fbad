"""The whole analysis of a table of ratings."""

import itertools

import numpy as np
import pandas as pd

from analysis.agreement import figures, links
from analysis.agreement.chance import Scale
from analysis.agreement.estimate import undefined
from analysis.agreement.intraclass import constant_raters
from analysis.agreement.pairs import MOST_RATERS
from analysis.agreement.panel import Panel, Units, prepared
from analysis.agreement.planner import Model
from analysis.agreement.raters import FEWEST_TO_JUDGE
from analysis.agreement.results import Analysis, Counts, Options, Result
from analysis.agreement.scores import ENDLESS
from analysis.agreement.sentences import Consistency, consistency
from experiments.errors import InputError

MOST_GROUPS = 30
MOST_QUESTIONS = 200
_FEW_SPEAKERS = 5


def analyse(ratings: pd.DataFrame, options: Options | None = None) -> Analysis:
    """Ratings have a rater, a stimulus and a score, and stand in the order they were given.

    They may have a question, group, speaker and condition; and, for drift, speed and
    agreement over time, a `position` in the rater's run, `response_ms` and `answered_at`.
    """
    options, rows = options or Options(), prepared(ratings)
    _check(rows, options)
    results, models = [], {}
    scored: dict[tuple[str, str], Units] = {}
    for name, answers in rows.groupby("question", observed=True, sort=False):
        question = str(name)
        scale = options.scales.get(question) or figures.guess_scale(answers["score"])
        panels = figures.panels(answers)
        groups = {}
        for group, panel in panels.items():
            level = "stimulus" if scale == "nominal" else options.level
            if units := panel.by(level):
                nothing = Consistency(undefined(figures.NOMINAL), np.ones(len(units.names)))
                groups[group] = units, nothing if scale == "nominal" else consistency(units)
        model = Model([], [])
        if scale != "nominal":
            model = models[question] = figures.fitted_model(groups)
            scored |= {(group, question): units for group, (units, _) in groups.items()}
        results += [
            _result(question, group, scale, panels[group], *found, model, options)
            for group, found in groups.items()
        ]
    return Analysis(options, results, models, _correlations(scored, options))


def _check(rows: pd.DataFrame, options: Options) -> None:
    for column, most in (("group", MOST_GROUPS), ("question", MOST_QUESTIONS)):
        if (count := rows[column].nunique()) > most:
            raise InputError(
                f"The ratings have {count:,} different values of “{column}”, and at most {most} "
                "can be analysed together. Check that column, or split the ratings."
            )
    for column in ("speaker", "condition"):
        named = rows.loc[rows[column] != "", ["stimulus", column]].drop_duplicates()
        if len(twice := named[named["stimulus"].duplicated(keep=False)].sort_values("stimulus")):
            (stimulus, one), (_, other) = twice.head(2).itertuples(index=False)
            raise InputError(
                f"The stimulus “{stimulus}” has two values of “{column}”: “{one}” and “{other}”. "
                f"Give each recording its own id, such as “{one}_{stimulus}”."
            )
    if len(rows) and (rows[options.level] == "").all():
        raise InputError(
            f"No rated stimulus has a {options.level}. Add a column “{options.level}” to the "
            "ratings or the stimuli, or analyse by stimulus."
        )


def _result(
    question: str,
    group: str,
    scale: Scale,
    panel: Panel,
    units: Units,
    found: Consistency,
    model: Model,
    options: Options,
) -> Result:
    counts = _counts(panel, units, options)
    points = list(options.points.get(question, ()))
    coefficients = figures.unit_coefficients(units, scale, found.c, points)
    forecast = figures.Forecast(
        undefined(found.c.reason or "the raters agree no better than chance")
    )
    if group in model.names:
        forecast = figures.forecast(model, group, units, options.target, counts.unrated_stimuli)
    notes = _notes(panel, units, counts, options) + ([found.note] if found.note else [])
    ends = options.ends.get(question, ENDLESS)
    return Result(question, group, scale, counts, coefficients, forecast, notes, panel, units, ends)


def _counts(panel: Panel, units: Units, options: Options) -> Counts:
    design, speakers = units.panel.design, units.panel.first["speaker"]
    return Counts(
        ratings=len(design.score),
        repeats=len(panel.repeats),
        raters=design.raters,
        stimuli=design.units,
        unrated_stimuli=max(options.stimuli - panel.design.units, 0),
        speakers=speakers[speakers != ""].nunique(),
        units=len(units.names),
        parts=design.parts,
        complete=design.complete,
        ratings_per_stimulus=float(design.per_unit.mean()),
        stimuli_per_unit=float(units.sentences.mean()),
    )


def _notes(panel: Panel, units: Units, counts: Counts, options: Options) -> list[str]:
    """What a reader must know to take the figures for what they are."""
    design, by_stimulus = units.panel.design, units.level == "stimulus"
    constant = np.count_nonzero(constant_raters(design) & (design.per_rater >= FEWEST_TO_JUDGE))
    notes = {
        f"The design falls into {counts.parts:,} unconnected parts, whose raters share no "
        "stimulus. Scores from different parts are comparable only if raters and stimuli were "
        "dealt to them at random.": counts.parts > 1,
        "Unordered categories have no mean, so this question is analysed by stimulus.": (
            units.level != options.level
        ),
        f"{panel.design.units - design.units:,} stimuli have no {units.level} and are left out.": (
            design.units < panel.design.units
        ),
        "Without several speakers to resample, the intervals treat stimuli as independent.": (
            by_stimulus and counts.speakers < 2
        ),
        f"The intervals are wide because they generalise from {counts.speakers} speakers.": (
            by_stimulus and 2 <= counts.speakers < _FEW_SPEAKERS
        ),
        "Two raters cannot show how pairs of raters differ, so the intervals of c and of the "
        "forecast hold for this pair only.": counts.raters == 2,
        f"{constant} of the raters never varied, and count as agreeing with no one.": (
            0 < constant < counts.raters
        ),
        f"Pairs are listed for the {MOST_RATERS} most active raters.": counts.raters > MOST_RATERS,
    }
    return [note for note, applies in notes.items() if applies]


def _correlations(
    scored: dict[tuple[str, str], Units], options: Options
) -> list[links.Correlation]:
    found = [
        links.Correlation(group, a, b, one.level, *links.score_correlation(one, other))
        for ((group, a), one), ((same, b), other) in itertools.combinations(scored.items(), 2)
        if group == same
    ]
    if levels := links.self_assessment(options.cefr):
        for (group, question), units in scored.items():
            if speakers := units.panel.by("speaker"):
                figure = links.score_correlation(speakers, levels)
                found.append(links.Correlation(group, question, links.SELF, "speaker", *figure))
    return found
