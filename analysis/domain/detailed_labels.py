"""Predict a study's global scores from its annotators' detailed labels."""

from dataclasses import asdict

from analysis.agreement import self_assessment
from analysis.domain.snapshots import DASHBOARD_SECTIONS, PUBLICATION_SECTIONS, store_snapshot
from analysis.domain.transcription_state import REGRESSION, SIMULATED
from analysis.report.blocks import Text, sections_to_json
from analysis.transcription.global_scores import Counts, Fit, fit_all
from analysis.transcription.report.regression import regression_section
from experiments.domain.job_kinds import Run
from experiments.domain.ratings import ratings_frame
from experiments.models import Question, Study


def fit_global_scores(study: Study, counts: Counts) -> list[Fit]:
    """Against every question that has a mean, by first judgements."""
    questions = study.questions.exclude(level=Question.Level.NOMINAL)
    ratings = ratings_frame(study)
    ratings = ratings[
        ratings["question"].isin([question.key for question in questions])
        & (ratings["repeat"] == 0)
    ]
    own = self_assessment(dict(study.speakers.values_list("code", "cefr")))
    return fit_all(counts, ratings, own, study.seed)


def publish_fits(run: Run, fits: list[Fit], simulated: bool) -> None:
    sections = [regression_section(fits)] if fits else []
    if sections and simulated:
        sections[0].blocks.insert(1, Text(SIMULATED, "warning"))
    with run.publishing():
        store_snapshot(run, REGRESSION, {"fits": [asdict(fit) for fit in fits]})
        for kind in (DASHBOARD_SECTIONS, PUBLICATION_SECTIONS):
            store_snapshot(run, kind, {"sections": sections_to_json(sections)}, REGRESSION)
