"""Where a rater stands, and what comes next."""

from dataclasses import dataclass, field
from datetime import timedelta
from math import ceil
from typing import Literal
from uuid import UUID

from django.utils import timezone

from experiments.domain.answers import REST
from experiments.domain.dealing import deal
from experiments.domain.jobs import Topic, announce
from experiments.domain.wording import describe_expected
from experiments.models import Rater, Role, Stimulus, Study, Trial

# The trials that the browser knows of, and can get through while the network is down.
LOOKAHEAD = 4


@dataclass(frozen=True)
class Upcoming:
    key: str
    practice: bool = False
    advice: list[str] = field(default_factory=list)  # shown after a practice trial


@dataclass(frozen=True)
class Progress:
    status: Literal["rating", "resting", "paused", "over"]
    done: int
    planned: int
    trials: list[Upcoming] = field(default_factory=list)
    rest_seconds: int = 0


def may_go_on(rater: Rater) -> bool:
    """Closing a group admits nobody new. Pausing or closing the study stops everyone."""
    return rater.preview or rater.study.status == Study.Status.OPEN


def progress(rater: Rater) -> Progress:
    """The next trials. Deals them if need be, and ends the run when there are no more."""
    if rater.stage != Rater.Stage.RATING:
        return Progress("over", rater.done, rater.planned)
    trials = _upcoming(rater)
    # One who has answered everything gets to the last page even if the study closed meanwhile.
    if not trials and (may_go_on(rater) or 0 < rater.planned <= rater.done):
        deal(rater)
        trials = _upcoming(rater)
        if not trials:
            announce(Topic.RATINGS, rater.study_id)
            return Progress("over", rater.done, rater.planned)
    if not may_go_on(rater):
        return Progress("paused", rater.done, rater.planned)
    if rest := _rest_seconds(rater):
        return Progress("resting", rater.done, rater.planned, rest_seconds=rest)
    return Progress("rating", rater.done, rater.planned, trials)


def sound_name(rater: Rater, trial_key: UUID) -> str | None:
    stimuli = Stimulus.objects.filter(trials__key=trial_key, trials__rater=rater.id)
    return next(iter(stimuli.values_list(f"audio__{playback_field(rater.study)}", flat=True)), None)


def playback_field(study: Study) -> Literal["levelled", "plain"]:
    return "levelled" if study.match_loudness else "plain"


def _upcoming(rater: Rater) -> list[Upcoming]:
    waiting = Trial.objects.filter(rater_id=rater.id, state=Trial.State.DEALT).order_by("position")
    return [
        Upcoming(str(key), True, describe_expected(rater.group, Stimulus.objects.get(id=stimulus)))
        if role == Role.PRACTICE
        else Upcoming(str(key))
        for key, role, stimulus in waiting.values_list("key", "role", "stimulus")[:LOOKAHEAD]
    ]


def _rest_seconds(rater: Rater) -> int:
    longest = rater.group.sitting_minutes
    if not longest or rater.active_at - rater.sitting_since < timedelta(minutes=longest):
        return 0
    return max(0, ceil((rater.active_at + REST - timezone.now()).total_seconds()))
