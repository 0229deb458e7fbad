"""Deleting a person's data, and all that was derived from it."""

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from experiments.domain.audit import Actor, record
from experiments.domain.jobs import Topic, announce
from experiments.models import Job, Rater, Study

# Sent with `study`, inside the deleting transaction. Receivers drop what they derived.
erased = Signal()


def forget_derived(study: Study) -> None:
    # Ending the leases stops a job that began before the deletion from publishing after it.
    Job.objects.filter(study=study).exclude(lease=None).update(lease=None, not_before=None)
    erased.send(Study, study=study)
    announce(Topic.RATINGS, study.id)


@transaction.atomic
def withdraw(rater: Rater, actor: Actor = "the rater") -> None:
    """Delete all that the rater gave. An empty row stays, so that the report can count them."""
    rater = Rater.objects.select_for_update(no_key=True).get(id=rater.id)
    rater.trials.all().delete()
    rater.exclusions.all().delete()
    now = timezone.now()
    kept = ("id", "nonce", "study_id", "group_id", "code", "number", "preview")
    Rater(
        **{name: getattr(rater, name) for name in kept},
        stage=Rater.Stage.WITHDRAWN,
        finished_at=now,
    ).save()
    if not rater.preview:
        study = rater.study
        study.events.filter(action="excluded a rater", detail__startswith=f"{rater}: ").update(
            detail=rater.code
        )
        record(study, actor, "deleted a rater's data", rater.code)
        forget_derived(study)
