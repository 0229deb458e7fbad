"""Storing a rater's answers exactly once, however often they are sent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from experiments.domain.checks import apply_rules, mark
from experiments.domain.jobs import Topic, announce
from experiments.domain.word_accuracy import word_accuracy
from experiments.errors import InputError
from experiments.models import Answer, Question, Rater, Trial

MAX_TEXT = 5000
# A gap this long between two answers ends a sitting.
REST = timedelta(minutes=10)
State = Trial.State


@dataclass(frozen=True)
class Submission:
    """The answers to one trial by question key, or the fault that kept it from playing."""

    trial: UUID
    answers: Mapping[str, object] = field(default_factory=dict)
    revision: int = 0
    plays: int = 1
    response_ms: int | None = None
    resumed: bool = False
    fault: str = ""


def submit(rater: Rater, submission: Submission) -> bool:
    """Store a submission durably. False if the trial already had one, which then stays."""
    questions = list(Question.objects.filter(study_id=rater.study_id, asked=True))
    with transaction.atomic():
        # This locks the rater's row first, so two tabs take turns, as does a withdrawal.
        _note_activity(rater)
        trial = Trial.objects.filter(key=submission.trial, rater_id=rater.id).first()
        if trial is None:
            raise InputError("This trial is not part of your run.")
        if not _is_new(rater, trial, submission):
            return False
        if submission.fault:
            trial.state, trial.fault = State.FAULTY, submission.fault
        else:
            _store_answers(rater, trial, questions, submission)
        trial.plays = submission.plays
        if not submission.revision:
            trial.answered_at, trial.resumed = rater.active_at, submission.resumed
            trial.response_ms = submission.response_ms
            Rater.objects.filter(id=rater.id).update(done=F("done") + 1)
            rater.done += 1
        trial.save()
        if not rater.preview:
            if trial.passed is False or submission.revision:
                apply_rules(rater)
            announce(Topic.RATINGS, rater.study_id)
    return True


def _note_activity(rater: Rater) -> None:
    now = timezone.now()
    if now - rater.active_at >= REST:
        rater.sitting_since = now
    rater.active_at = now
    Rater.objects.filter(id=rater.id).update(active_at=now, sitting_since=rater.sitting_since)


def _is_new(rater: Rater, trial: Trial, submission: Submission) -> bool:
    if not submission.revision:
        return trial.state in (State.DEALT, State.RELEASED)
    answered = rater.trials.filter(state=State.ANSWERED)
    return (
        rater.group.allow_back
        and not submission.fault
        and submission.revision == trial.revision + 1
        and trial == answered.order_by("answered_at", "position").last()
    )


def _store_answers(
    rater: Rater, trial: Trial, questions: list[Question], submission: Submission
) -> None:
    if not submission.plays:
        raise InputError("The recording must be played before it is judged.")
    answers = [_answer(trial, question, submission) for question in questions]
    Answer.objects.bulk_create(answers)
    trial.state, trial.revision = State.ANSWERED, submission.revision
    trial.passed = mark(trial, questions, {a.question.key: a.score for a in answers})


def _answer(trial: Trial, question: Question, submission: Submission) -> Answer:
    value = submission.answers.get(question.key)
    answer = Answer(trial=trial, question=question, revision=submission.revision)
    if question.kind in (Question.Kind.TEXT, Question.Kind.TRANSCRIPT):
        if not isinstance(value, str) or len(value) > MAX_TEXT:
            raise InputError(f"“{question.key}” needs a text of up to {MAX_TEXT:,} characters.")
        answer.text = storable(value)
        if question.kind == Question.Kind.TRANSCRIPT:
            answer.score = word_accuracy(trial.stimulus.text, answer.text)
        return answer
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not question.minimum <= value <= question.maximum
        or (question.kind != Question.Kind.SLIDER and value % 1)
    ):
        span = f"{question.minimum:g} to {question.maximum:g}"
        raise InputError(f"“{question.key}” needs one of its values from {span}.")
    answer.score = value
    if question.kind == Question.Kind.CHOICE:
        answer.text = question.labels[int(value) - 1]
    return answer


def storable(text: str) -> str:
    """Without the two things that a browser can send and a database cannot hold."""
    return text.replace("\0", "").encode(errors="replace").decode().strip()
