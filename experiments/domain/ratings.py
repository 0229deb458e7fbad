"""Which answers count. Balancing, statistics, training and export all ask here."""

from typing import TYPE_CHECKING, Any

from django.db import connection
from django.db.models import Exists, F, OuterRef, QuerySet

from experiments.models import Answer, Exclusion, Rater, Role, Study, Trial

if TYPE_CHECKING:
    import pandas as pd


def real_raters(study: Study) -> QuerySet[Rater]:
    """Everyone but preview runs. Each has `excluded` set."""
    active = Exclusion.objects.filter(rater=OuterRef("pk"), revoked_at=None)
    return study.raters.filter(preview=False).annotate(excluded=Exists(active))


def valid_raters(study: Study) -> QuerySet[Rater]:
    excluded = Exclusion.objects.filter(rater__study=study, revoked_at=None).values("rater")
    return real_raters(study).exclude(id__in=excluded)


def rated_trials(raters: QuerySet[Rater]) -> QuerySet[Trial]:
    """These raters' answered test items, hidden repeats included."""
    return Trial.objects.filter(
        rater__in=raters.values("id"), role=Role.TEST, state=Trial.State.ANSWERED
    )


def current_answers(trials: QuerySet[Trial]) -> QuerySet[Answer]:
    """The trials' answers, without those that a correction replaced."""
    return Answer.objects.filter(trial__in=trials.values("id"), revision=F("trial__revision"))


def ratings_frame(study: Study, *, with_excluded: bool = False) -> "pd.DataFrame":
    """One row per score that counts, in the order in which each rater gave them.

    Categorical columns: rater, group, stimulus, speaker, condition, question. Speaker and
    condition are missing where unknown. The others: score, repeat (0 for a first judgement),
    position, plays, response_ms, answered_at, excluded, rater_id, stimulus_id, trial_id.
    """
    import pandas as pd

    raters = real_raters(study) if with_excluded else valid_raters(study)
    trials = rated_trials(raters)
    # Rows are read before what they refer to, so that answers arriving meanwhile join up.
    scores = _frame(
        current_answers(trials).exclude(score=None),
        trial_id="trial_id",
        question_id="question_id",
        score="score",
    )
    details = ("rater_id", "stimulus_id", "repeat", "position", "plays", "response_ms")
    heard = _frame(trials, trial_id="id", answered_at="answered_at", **{n: n for n in details})
    heard["answered_at"] = pd.to_datetime(heard["answered_at"], utc=True, format="ISO8601")
    people = _frame(raters, rater_id="id", rater="code", group="group__name", excluded="excluded")
    stimuli = _frame(
        study.stimuli.all(),
        stimulus_id="id",
        stimulus="code",
        speaker="speaker__code",
        condition="condition",
    )
    stimuli["condition"] = stimuli["condition"].mask(stimuli["condition"] == "")
    questions = _frame(study.questions.all(), question_id="id", question="key")

    frame = (
        heard.astype({"plays": "float64", "response_ms": "float64"})
        .merge(people.astype({"rater": "category", "group": "category", "excluded": "bool"}))
        .merge(stimuli.astype(dict.fromkeys(("stimulus", "speaker", "condition"), "category")))
        .merge(scores.astype({"score": "float64"}))
        .merge(questions.astype({"question": "category"}))
    )
    ordered = frame.sort_values(["rater_id", "repeat", "position", "question_id"])
    return ordered.drop(columns="question_id").reset_index(drop=True)


def _frame(rows: QuerySet[Any], **columns: str) -> "pd.DataFrame":
    """Fetch in blocks and past Django's converters, which would cost seconds per million rows."""
    import pandas as pd

    names = list(columns)
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.values_list(*columns.values()).query.sql_with_params())
        blocks = [
            pd.DataFrame(block, columns=names)
            for block in iter(lambda: cursor.fetchmany(100_000), [])
        ]
    return pd.concat(blocks, ignore_index=True) if blocks else pd.DataFrame(columns=names)
