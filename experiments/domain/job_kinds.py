"""Declaring a kind of job, and what a running job can do."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib import import_module
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from experiments.domain.jobs import Topic
from experiments.models import Job

TASK_PACKAGES = ("experiments.tasks", "annotation.tasks", "analysis.tasks")


class Queue(StrEnum):
    QUICK = "quick"  # statistics that someone is watching
    HEAVY = "heavy"  # audio


class LeaseLost(Exception):
    """Another worker has taken the job over, or its study is gone."""


@dataclass(frozen=True)
class Run:
    job_id: int
    study_id: int
    key: str
    version: int  # the requests that this run settles; stamps its results
    attempt: int  # above 1 after a crash or an error
    lease: UUID

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(id=self.job_id, lease=self.lease)

    def progress(self, done: int, total: int) -> None:
        self.row.update(progress=done, progress_total=total)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """A transaction that opens only while this run holds the lease. Keep it short."""
        with transaction.atomic():
            # The empty update locks the row, so that nobody takes over between check and commit.
            if not self.row.update(attempts=F("attempts")):
                raise LeaseLost
            yield


Work = Callable[[Run], None]


@dataclass(frozen=True)
class Kind:
    title: str
    work: Work
    queue: Queue
    follows: Sequence[Topic]
    quiet: float
    longest: float
    priority: int


_declared: dict[str, Kind] = {}


def job(
    name: str,
    title: str,
    *,
    queue: Queue,
    follows: Sequence[Topic] = (),
    quiet: float = 0,
    longest: float = 0,
    priority: int = 0,
) -> Callable[[Work], Work]:
    """Declare a kind of job. Its work must be safe to run twice.

    It starts `quiet` seconds after the last request, or `longest` after the first if requests
    keep coming. Within a queue, higher priorities go first.
    """

    def declare(work: Work) -> Work:
        _declared[name] = Kind(title, work, queue, follows, quiet, longest, priority)
        return work

    return declare


@cache
def kinds() -> dict[str, Kind]:
    for package in TASK_PACKAGES:
        for module in pkgutil.iter_modules(import_module(package).__path__):
            import_module(f"{package}.{module.name}")
    return _declared
