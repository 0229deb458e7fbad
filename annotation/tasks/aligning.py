"""Pre-filling by forced alignment, in chunks that spread over the workers."""

import time

from annotation.domain.aligning import abandoned_prefill, aligned_prefill, owed_alignments
from annotation.domain.prefills import store_prefill
from experiments.domain.job_kinds import Queue, Run, job
from experiments.domain.jobs import Topic, announce, request
from experiments.models import Study

PLAN, ALIGN = "annotation.plan_alignment", "annotation.align"
CHUNK = 50
SECONDS_A_TURN = 20
ATTEMPTS_ALONE = 2


def _key(first: int, size: int) -> str:
    """A chunk is a fixed range of stimulus ids, so asking twice for it owes it once."""
    return f"{first}+{size}"


@job(PLAN, "Finding what to align", queue=Queue.HEAVY, priority=11, quiet=0.5, longest=5,
     follows=[Topic.STIMULI, Topic.DESIGN])  # fmt: skip
def plan(run: Run) -> None:
    owed = owed_alignments(Study.objects.get(id=run.study_id))
    chunks = sorted({inputs.stimulus.id // CHUNK for inputs in owed})
    with run.publishing():
        for chunk in chunks:
            request(ALIGN, run.study_id, _key(chunk * CHUNK, CHUNK))


@job(ALIGN, "Aligning", queue=Queue.HEAVY, priority=10)
def align_chunk(run: Run) -> None:
    first, size = map(int, run.key.split("+"))
    owed = list(owed_alignments(Study.objects.get(id=run.study_id), range(first, first + size)))
    if run.attempt > 1 and size > 1:
        # One of these brought the last attempt down. Alone, it cannot hold up the others.
        with run.publishing():
            for inputs in owed:
                request(ALIGN, run.study_id, _key(inputs.stimulus.id, 1))
        return
    make = abandoned_prefill if run.attempt > ATTEMPTS_ALONE else aligned_prefill
    deadline = time.monotonic() + SECONDS_A_TURN
    for done, inputs in enumerate(owed, 1):
        prefill = make(inputs)
        with run.publishing():
            store_prefill(prefill)
            run.progress(done, len(owed))
            announce(Topic.LAYERS, run.study_id)
        if time.monotonic() > deadline and done < len(owed):
            # Long recordings give way to more urgent work in between.
            request(ALIGN, run.study_id, run.key)
            return
