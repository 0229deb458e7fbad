"""Match a table's questions with the study's, and propose those that it lacks."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from django.core.exceptions import ValidationError

from experiments.domain.studies import apply_changes, has_been_rated
from experiments.models import Question, Study
from experiments.models.studies import MAX_SCALE_POINTS
from experiments.tables import Problem
from experiments.tables.columns import row_problems

Kind = Question.Kind
# A question's key to what the user says of it: minimum, maximum, best, level.
Scales = Mapping[str, Mapping[str, Any]]


def plan_questions(
    study: Study, frame: pd.DataFrame, name: str, scales: Scales
) -> tuple[dict[str, Question], list[Problem]]:
    """The question for each of the table's keys: the study's own, or an unsaved proposal."""
    own = list(study.questions.all())
    by_key = {q.key.casefold(): q for q in own} | {q.key: q for q in own}
    asked = not any(question.asked for question in own) and not has_been_rated(study)
    position = max((question.position for question in own), default=0)
    questions, problems = {}, []
    for key, rows in frame.groupby("question", sort=False):
        key, scores = str(key), rows["score"].dropna()
        question = by_key.get(key) or by_key.get(key.casefold())
        if question is None:
            position += 1
            question = Question(study=study, key=key, prompt=key, position=position, asked=asked)
            _propose(question, rows, scales.get(key, {}))
        elif _is_guessed(question) and not (question.asked and has_been_rated(study)):
            problems += _widen(question, scores, name)
        questions[key] = question
        problems += _misfits(question, scores, name)
    return questions, problems


def _propose(question: Question, rows: pd.DataFrame, scale: Mapping[str, Any]) -> None:
    scores = rows["score"].dropna()
    stated = str(rows["kind"].iloc[0]) if "kind" in rows else ""
    if scores.empty:
        question.kind = Kind.TEXT
        return
    question.minimum = math.floor(scores.min())
    question.maximum = max(math.ceil(scores.max()), question.minimum + 1)
    whole = bool((scores % 1 == 0).all())
    question.level = Question.Level.ORDINAL if whole else Question.Level.INTERVAL
    apply_changes(question, dict(scale))
    if stated == Kind.CHOICE and "answer" in rows and whole and scores.max() <= MAX_SCALE_POINTS:
        options = dict(zip(rows["score"], rows["answer"], strict=True))
        numbers = range(1, max(int(scores.max()), 2) + 1)
        question.kind = Kind.CHOICE
        question.labels = [options.get(number) or f"Option {number}" for number in numbers]
    elif stated in (Kind.TRANSCRIPT, Kind.SLIDER):
        question.kind = stated
    elif not _fits_points(question):
        question.kind = Kind.SLIDER


def _fits_points(question: Question) -> bool:
    whole = not (question.minimum % 1 or question.maximum % 1)
    return whole and question.maximum - question.minimum < MAX_SCALE_POINTS


def _is_guessed(question: Question) -> bool:
    """Whether all that is known of the scale came from the scores of an earlier import."""
    return (
        question.kind in (Kind.SCALE, Kind.SLIDER)
        and question.prompt == question.key
        and question.best == Question.Best.UNKNOWN
        and not question.labels
    )


def _widen(question: Question, scores: "pd.Series[float]", name: str) -> list[Problem]:
    if scores.empty:
        return []
    ends = {
        "minimum": min(question.minimum, math.floor(scores.min())),
        "maximum": max(question.maximum, math.ceil(scores.max())),
    }
    before = f"{question.minimum:g} to {question.maximum:g}"
    if not apply_changes(question, ends):
        return []
    if not _fits_points(question):
        question.kind = Kind.SLIDER
    after = f"{question.minimum:g} to {question.maximum:g}"
    cause = f"The scale of “{question}” was {before}, and becomes {after}."
    remedy = "If these ratings used another scale, give their question another name."
    return [Problem("scale", name, None, cause, remedy, blocks=False)]


def _misfits(question: Question, scores: "pd.Series[float]", name: str) -> list[Problem]:
    try:
        question.clean_fields()
        question.clean()
    except ValidationError as error:
        cause = f"The question “{question.key[:100]}” cannot be made."
        return [Problem("scale", name, None, cause, " ".join(error.messages))]
    fits = scores.between(question.minimum, question.maximum)
    takes = f"takes {question.minimum:g} to {question.maximum:g}"
    if question.kind == Kind.CHOICE:
        fits &= scores % 1 == 0
    if question.kind == Kind.TEXT:
        fits, takes = scores.isna(), "takes no scores"
    causes = (
        (row, f"“{question}” {takes}, but this is {s:g}.") for row, s in scores[~fits].items()
    )
    return row_problems(name, causes, "Correct it, or give these ratings' question another name.")
