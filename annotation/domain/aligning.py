"""Keeping a study's pre-fills in step with its recordings, texts and pronunciations."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from django.core.files.storage import default_storage

from annotation.domain.prefills import (
    current_prefills,
    prepare_prefill,
    recording_of,
    stimuli_to_align,
)
from annotation.domain.pronunciations import overrides_of
from annotation.models import Prefill
from annotation.phonetics import ALIGNER_VERSION
from annotation.phonetics.overrides import overrides_in
from experiments.errors import InputError
from experiments.models import Stimulus, Study


@dataclass(frozen=True)
class Owed:
    """A stimulus whose pre-fill is missing, or was made from something that has since changed."""

    stimulus: Stimulus
    language: str
    overrides: Mapping[str, str]

    @property
    def basis(self) -> str:
        audio = recording_of(self.stimulus).sha256
        inputs = [ALIGNER_VERSION, audio, self.stimulus.text, self.language, self.overrides]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def owed_alignments(study: Study, ids: range | None = None) -> Iterator[Owed]:
    stimuli = stimuli_to_align(study).select_related("audio").order_by("id")
    prefills = current_prefills(study)
    if ids:
        stimuli = stimuli.filter(id__range=(ids[0], ids[-1]))
        prefills = prefills.filter(stimulus__id__range=(ids[0], ids[-1]))
    bases = dict(prefills.values_list("stimulus_id", "basis"))
    overrides = overrides_of(study)
    for stimulus in stimuli.only("study_id", "code", "text", "audio").iterator():
        applying = overrides_in(stimulus.text, study.language, overrides)
        owed = Owed(stimulus, study.language, applying)
        if bases.get(stimulus.id) != owed.basis:
            yield owed


def aligned_prefill(owed: Owed) -> Prefill:
    """An unsaved pre-fill, which holds the reason if the clip cannot be aligned."""
    from annotation.phonetics.alignment import RATE, align
    from experiments.audio import read_mono

    stimulus, source = owed.stimulus, Prefill.Source.ALIGNER
    audio = recording_of(stimulus)
    try:
        with default_storage.open(audio.plain.name) as file:
            samples = read_mono(file, RATE, stimulus.code)
        alignment = align(samples, stimulus.text, owed.language, owed.overrides)
        tiers = alignment.annotation(audio.duration)
        return prepare_prefill(stimulus, tiers, source, basis=owed.basis, doubt=alignment.doubt)
    except InputError as error:
        return prepare_prefill(stimulus, None, source, basis=owed.basis, failure=str(error))


def abandoned_prefill(owed: Owed) -> Prefill:
    """It has no basis, so that the study's next change brings another try."""
    failure = "The aligner kept stopping on this recording. The server's log says why."
    return prepare_prefill(owed.stimulus, None, Prefill.Source.ALIGNER, failure=failure)
