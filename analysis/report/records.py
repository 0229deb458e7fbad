"""An analysis as plain data for JSON. A missing figure is None, never NaN."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from analysis.agreement import Analysis, Estimate, Model, Result
from analysis.agreement.planner import Mix
from analysis.report.words import headline
from experiments.tables import Sheet

FORMAT = 1
_CURVE_LENGTH = 30
Record = dict[str, Any]


def analysis_record(analysis: Analysis, *, tables: bool = True) -> Record:
    """With `tables`, each result also lists its raters, pairs, scores and disputed stimuli."""
    options = analysis.options
    return {
        "format": FORMAT,
        "level": options.level,
        "target": options.target,
        "headlines": {question: headline(analysis, question) for question in analysis.questions},
        "results": [
            _result(result) | (_tables(result) if tables else {}) for result in analysis.results
        ],
        "across_groups": [
            _across(question, model, options.target)
            for question, model in analysis.models.items()
            if model.links
        ],
        "correlations": [asdict(one) | {"r": _estimate(one.r)} for one in analysis.correlations],
    }


def rows(table: pd.DataFrame) -> list[Record]:
    names = list(table.columns)
    values = table.astype(object).to_numpy(copy=True)
    values[table.isna().to_numpy()] = None
    return [dict(zip(names, row, strict=True)) for row in values.tolist()]


def _estimate(estimate: Estimate) -> Record:
    return {name: value for name, value in asdict(estimate).items() if value != ""}


def _result(result: Result) -> Record:
    forecast = result.forecast
    return {
        "question": result.question,
        "group": result.group,
        "level": result.units.level,
        "scale": result.scale,
        **asdict(result.counts),
        **{name: _estimate(estimate) for name, estimate in result.coefficients.items()},
        "mean": _estimate(result.mean),
        "reliability": _estimate(forecast.reliability),
        "needed": forecast.need and asdict(forecast.need),
        "more_raters": forecast.more_raters,
        "notes": result.notes,
    }


def _tables(result: Result) -> Record:
    return {
        "by_rater": rows(result.raters),
        "pairs": rows(result.pairs),
        "scores": {level: rows(table) for level, table in result.scores.items()},
        "disputed": rows(result.disputed),
        "over_time": [{"ratings": n, "alpha": _estimate(alpha)} for n, alpha in result.history],
    }


def _across(question: str, model: Model, target: float) -> Record:
    return {
        "question": question,
        "pairs": [
            asdict(link) | {"e": _estimate(link.e), "truths": _estimate(link.truths)}
            for link in model.links
        ],
        "pooled": {truth: _estimate(model.target_correlation(truth)) for truth in model.names},
        "needed": _needs(model, target),
    }


def _needs(model: Model, target: float) -> list[Record]:
    return [
        {"group": group, "truth": truth, **asdict(model.need(group, target, truth))}
        for group in model.names
        for truth in model.names
        if model.linked(group, truth)
    ]


def plan_record(model: Model, target: float, cheapest: Mix | None) -> Record:
    """Each curve holds the correlation at 1, 2, 3… ratings per stimulus."""
    needs, counts = _needs(model, target), np.arange(1.0, _CURVE_LENGTH + 1)
    for need in needs:
        curve = model.curve(need["group"], counts, need["truth"])
        need["curve"] = [_estimate(Estimate(*point)) for point in curve.T.tolist()]
    return {"target": target, "needed": needs, "cheapest": cheapest and asdict(cheapest)}


def score_sheet(analysis: Analysis) -> Sheet:
    """Every raw and corrected score with its interval, at every level."""
    scores = [f"{kind}{end}" for kind in ("raw", "corrected") for end in ("", "_low", "_high")]
    found = (
        (result.question, result.group, level, *row)
        for result in analysis.results
        for level, table in result.scores.items()
        for row in table.round(10).itertuples(index=False)
    )
    return Sheet(
        "scores", ["question", "group", "level", "name", "ratings", "raters", *scores], found
    )
