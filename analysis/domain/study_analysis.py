"""A stored study as the statistics take it. A group goes by its label, marked if simulated."""

from dataclasses import replace
from typing import cast

import pandas as pd

from analysis.agreement import LEVELS, Analysis, Level, Options, Scale, analyse
from analysis.domain.scorer_versions import scorer_correlations
from analysis.report.planning import scorer_truths
from experiments.domain.ratings import ratings_frame
from experiments.models import Question, Role, Study


def labelled_ratings(study: Study) -> pd.DataFrame:
    """Everyone's ratings, with the column `excluded`, in the order of the questions and groups."""
    ratings = ratings_frame(study, with_excluded=True)
    labels = {group.name: str(group) for group in study.groups.all()}
    groups = ratings["group"].map(lambda name: labels.get(name, name))
    order = dict.fromkeys([*labels.values(), *groups.unique()])
    ratings["group"] = pd.Categorical(groups, list(order))
    # Imported ratings without times are numbered by their rows, which says nothing about drift.
    ratings["position"] = ratings["position"].where(ratings["answered_at"].notna())
    places = {key: at for at, key in enumerate(study.questions.values_list("key", flat=True))}
    return ratings.sort_values(
        "question", kind="stable", key=lambda keys: keys.map(places).astype(float)
    )


def study_options(study: Study, ratings: pd.DataFrame) -> Options:
    """At the study's unit of analysis, or by stimulus while no rated stimulus names one."""
    questions = list(study.questions.all())
    with_points = (Question.Kind.SCALE, Question.Kind.CHOICE)
    return Options(
        level=next((level for level in named_levels(ratings) if level == study.unit), "stimulus"),
        target=study.target_reliability,
        scales={question.key: cast(Scale, question.level) for question in questions},
        points={q.key: dict(q.points) for q in questions if q.kind in with_points},
        ends={q.key: (q.minimum, q.maximum) for q in questions if has_stated_ends(q)},
        stimuli=study.stimuli.filter(role=Role.TEST).count(),
        cefr=dict(study.speakers.exclude(cefr="").values_list("code", "cefr")),
    )


def has_stated_ends(question: Question) -> bool:
    """An import takes the ends from the scores that it saw, and the real scale may be longer."""
    return bool(question.labels) or question.best != Question.Best.UNKNOWN


def named_levels(ratings: pd.DataFrame) -> list[Level]:
    return [level for level in LEVELS if ratings[level].notna().any()]


def at_other_levels(ratings: pd.DataFrame, options: Options) -> list[Analysis]:
    ordered = ratings[ratings["question"].map(options.scales).astype(object) != "nominal"]
    levels = [level for level in named_levels(ordered) if level != options.level]
    return [analyse(ordered, replace(options, level=level)) for level in levels]


def scorers(study: Study, analysis: Analysis) -> dict[str, dict[str, float]]:
    """By question, the scorer's correlation with each group's ground truth."""
    if analysis.options.level == "condition":
        return {}
    labels = {group.name: str(group) for group in study.groups.all()}
    return {
        question: scorer_truths(model, found.r, labels.get(found.group, found.group))
        for question, found in scorer_correlations(study, analysis.options.level).items()
        if (model := analysis.models.get(question))
    }
