"""Admitting a speaker, and deleting all that they gave."""

from itertools import count

from django.db import transaction
from django.db.models import Count, F, Q
from django.db.models.functions import Greatest
from django.utils.translation import gettext

from experiments.domain.audio import delete_unused_audio
from experiments.domain.audit import Actor, record
from experiments.domain.erasure import forget_derived
from experiments.domain.jobs import Topic, announce
from experiments.domain.studies import lock_study
from experiments.models import Rater, Speaker, Study, Trial
from experiments.models.links import form_nonce
from experiments.models.recordings import Session, SpeakerGroup

DELETED = "deleted a speaker"


def consent_text(group: SpeakerGroup) -> str:
    return group.consent or gettext(
        "You will read some sentences aloud. We store the recordings, your first language and "
        "your language level, under a number and not under your name. People who know your voice "
        "may still recognise it.\n"
        "Listeners will hear and rate the recordings, and software will analyse them and learn "
        "from them. This is for research, and the results may be published.\n"
        "Taking part is voluntary. You can stop at any time, and you can have your recordings "
        "deleted with the link at the foot of each page."
    )


def admits_speakers(group: SpeakerGroup) -> bool:
    return group.admits and group.study.status != Study.Status.CLOSED


@transaction.atomic
def enrol_speaker(group: SpeakerGroup, form_key: str, first_language: str, cefr: str) -> Session:
    """The same `form_key` again, as from a double click, gives the same session."""
    study = lock_study(group.study_id)
    nonce = form_nonce("speaker's enrolment", form_key)
    if session := group.sessions.filter(nonce=nonce).first():
        return session
    # Numbered past withdrawn speakers too, so that an id in an earlier export stays theirs.
    taken = {*study.speakers.values_list("code", flat=True)}
    taken.update(study.events.filter(action=DELETED).values_list("detail", flat=True))
    speaker = Speaker.objects.create(
        study=study,
        code=next(code for number in count(1) if (code := f"S{number:03}") not in taken),
        first_language=first_language,
        cefr=cefr,
        columns={"speaker_group": group.name},
    )
    return group.sessions.create(nonce=nonce, speaker=speaker, consent=consent_text(group))


@transaction.atomic
def erase_speaker(speaker: Speaker, actor: Actor) -> None:
    """Delete the speaker, their recordings, and every rating and annotation of those."""
    study = lock_study(speaker.study_id)
    trials = Trial.objects.filter(stimulus__speaker=speaker)
    behind = Count("id", filter=Q(state__in=[Trial.State.ANSWERED, Trial.State.FAULTY]))
    ahead = Count("id", filter=Q(state=Trial.State.DEALT))
    for rater_id, done, dealt in trials.values_list("rater").annotate(done=behind, dealt=ahead):
        Rater.objects.filter(id=rater_id).update(
            done=Greatest(F("done") - done, 0), planned=Greatest(F("planned") - done - dealt, 0)
        )
    trials.delete()
    study.stimuli.filter(speaker=speaker).delete()
    Speaker.objects.filter(id=speaker.id).delete()
    delete_unused_audio(study)
    record(study, actor, DELETED, speaker.code)
    forget_derived(study)
    announce(Topic.STIMULI, study.id)
    announce(Topic.LAYERS, study.id)
