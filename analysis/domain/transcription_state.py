"""What the transcription jobs have stored, and whether they are still at work."""

from analysis.domain.snapshots import DASHBOARD_SECTIONS, latest_snapshot
from analysis.report.blocks import Section, sections_from_json
from annotation.domain.layers import submitted_layers
from experiments.domain.jobs import Topic, failed_jobs, is_pending, request
from experiments.models import Study

# Each names a kind of job and its snapshot, and is the key of its sections.
TRANSCRIPTION = "analysis.transcription"
REGRESSION = "analysis.transcription-regression"
SIMULATED = "These figures include simulated work, which says nothing about real people."


def section_of(study: Study, kind: str, title: str) -> Section | None:
    snapshot = latest_snapshot(study, DASHBOARD_SECTIONS, kind)
    sections = sections_from_json(snapshot.data["sections"]) if snapshot else []
    return next((section for section in sections if section.title == title), None)


def is_updating(study: Study) -> bool:
    """Asks for the results anew if they are missing, as they are after an upgrade."""
    if is_pending(study, TRANSCRIPTION, REGRESSION, Topic.LAYERS):
        return True
    if failure(study) or not submitted_layers(study).exists():
        return False
    if missing := latest_snapshot(study, DASHBOARD_SECTIONS, TRANSCRIPTION) is None:
        request(TRANSCRIPTION, study.id)
    return missing


def failure(study: Study) -> str:
    job = failed_jobs(study).filter(kind__in=[TRANSCRIPTION, REGRESSION]).first()
    return job.error if job else ""
