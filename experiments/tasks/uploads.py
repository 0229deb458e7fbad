"""Checking and importing uploads."""

from experiments.domain.importing.processing import process_upload
from experiments.domain.importing.uploads import JOB
from experiments.domain.job_kinds import Queue, Run, job


@job(JOB, "Import", queue=Queue.HEAVY, priority=20)
def process(run: Run) -> None:
    process_upload(run)
