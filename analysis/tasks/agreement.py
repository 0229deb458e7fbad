"""Recompute agreement as answers arrive."""

from analysis.domain.agreement_state import JOB, TOPICS
from experiments.domain.job_kinds import Queue, Run, job


@job(JOB, "Agreement", queue=Queue.QUICK, follows=TOPICS, quiet=1, longest=3)
def recompute(run: Run) -> None:
    from threadpoolctl import threadpool_limits

    from analysis.domain.agreement import recompute_agreement

    # The matrices are small, and more threads would only take the cores from the raters.
    with threadpool_limits(1):
        recompute_agreement(run)
