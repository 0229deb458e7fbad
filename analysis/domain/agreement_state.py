"""What the agreement job has stored, and how fresh it is. Nothing here loads the statistics."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from analysis.domain.snapshots import latest_snapshot, snapshots
from analysis.models.snapshots import Snapshot
from experiments.domain.job_kinds import kinds
from experiments.domain.jobs import Topic, failed_jobs, is_pending, request
from experiments.models import Job, Study

JOB = "analysis.agreement"
TOPICS = (Topic.RATINGS, Topic.DESIGN, Topic.STIMULI)
# Each page reads only the kind of snapshot that it needs.
FIGURES = "agreement figures"
OVERVIEW = "agreement overview"
QUESTION = "agreement question"
COVERAGE = "agreement coverage"
RATERS = "agreement raters"
EFFECT = "agreement exclusions"
MODELS = "agreement models"
ATTENTION = "agreement attention"
KINDS = (FIGURES, OVERVIEW, QUESTION, COVERAGE, RATERS, EFFECT, MODELS, ATTENTION)


@dataclass(frozen=True)
class Freshness:
    """`failures` holds the title and the error of each failed kind of job in the study."""

    computed_at: datetime | None
    updating: bool
    failures: list[tuple[str, str]]


def freshness(study: Study) -> Freshness:
    """Also asks for figures if there are none and none are coming, as after an upgrade."""
    computed_at = snapshots(study).filter(kind=FIGURES).values_list("created_at", flat=True).first()
    errors = dict(failed_jobs(study).values_list("kind", "error"))
    updating = is_pending(study, JOB, *TOPICS)
    if not (computed_at or updating or JOB in errors):
        request(JOB, study.id)
        updating = True
    return Freshness(computed_at, updating, [(_title(kind), e) for kind, e in errors.items()])


def _title(kind: str) -> str:
    return kinds()[kind].title if kind in kinds() else kind


def stored(study: Study, kind: str, key: str = "") -> dict[str, Any]:
    """Empty until the job has run."""
    snapshot = latest_snapshot(study, kind, key)
    return snapshot.data if snapshot else {}


def attention_notes(studies: Iterable[Study]) -> dict[int, list[str]]:
    """Short notes on what needs attention, by study id."""
    ids = [study.id for study in studies]
    notes: dict[int, list[str]] = defaultdict(list)
    failed = Job.objects.filter(study__in=ids).exclude(error="")
    for study_id, kind in failed.values_list("study", "kind").distinct():
        notes[study_id].append(f"Failed: {_title(kind)}")
    found = Snapshot.objects.filter(study__in=ids, kind=ATTENTION)
    for study_id, data in found.values_list("study", "data"):
        notes[study_id] += data["notes"]
    return notes
