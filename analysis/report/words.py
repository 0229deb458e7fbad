"""Figures and findings in plain words."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.agreement import Analysis, Estimate, Result
    from analysis.agreement.planner import Need

UNDEFINED = "–"
NAMES = {
    "alpha": "Krippendorff's alpha",
    "c": "c",
    "icc_1_1": "ICC(1,1)",
    "icc_2_1": "ICC(2,1)",
    "icc_3_1": "ICC(3,1)",
    "icc_1_k": "ICC(1,k)",
    "icc_2_k": "ICC(2,k)",
    "icc_3_k": "ICC(3,k)",
    "kappa": "Fleiss' kappa",
    "ac1": "Gwet's AC1",
    "ac2": "Gwet's AC2",
}
PLURALS = {"stimulus": "stimuli"}


def number(value: float | None, digits: int = 2) -> str:
    if value is None or not math.isfinite(value):
        return UNDEFINED
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def interval(value: float | None, low: float | None, high: float | None, digits: int = 2) -> str:
    if number(low) == UNDEFINED or low == high:
        return number(value, digits)
    return f"{number(value, digits)} [{number(low, digits)}, {number(high, digits)}]"


def figure(estimate: Estimate, digits: int = 2) -> str:
    return interval(estimate.value, estimate.low, estimate.high, digits)


def counted(count: float, noun: str) -> str:
    written = f"{count:,.1f}".removesuffix(".0")
    return f"{written} {noun if written == '1' else PLURALS.get(noun, noun + 's')}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def file_stem(*words: str) -> str:
    """Letters and digits only, so that no name can leave its folder."""
    return "-".join(re.sub(r"[\W_]+", "-", word.lower()).strip("-")[:30] for word in words)


def needed(need: Need) -> str:
    """Ratings per stimulus, with the range that the band allows."""
    if need.ratings is None:
        return f"no number (at most {number(need.limit, 3)})"
    if need.fewest == need.most:
        return f"{need.ratings:,}"
    most = "or more" if need.most is None else f"to {need.most:,}"
    return f"{need.ratings:,} ({need.fewest:,} {most})"


def headline(analysis: Analysis, question: str) -> str:
    """How reliable the scores are now, and how many raters are still needed."""
    results, target = analysis.of(question), analysis.options.target
    several = len({result.group for result in analysis.results}) > 1
    named = several or results[0].group.endswith("(simulated)")
    clauses = [
        (f"for {result.group}, " if named else "") + _standing(result, target) for result in results
    ]
    return f"{question}, per {results[0].units.level}: {'; '.join(clauses)}."


def _standing(result: Result, target: float) -> str:
    if result.nominal:
        alpha = result.coefficients["alpha"]
        if alpha.reason:
            return f"agreement is not known yet, since {alpha.reason}"
        return f"the choices agree at alpha {figure(alpha)}"
    forecast = result.forecast
    if forecast.reliability.reason:
        return f"reliability is not known yet, since {forecast.reliability.reason}"
    now = f"reliability is {figure(forecast.reliability, 3)}"
    if forecast.more_raters is None:
        return f"{now}, and no number of raters would reach {target:g}"
    if forecast.more_raters == 0:
        return f"{now}, so no more raters are needed for {target:g}"
    raters = counted(forecast.more_raters, "more rater")
    if unrated := result.counts.unrated_stimuli:
        now += f" with {counted(unrated, 'stimulus')} still unrated"
    return f"{now}, and {target:g} needs about {raters}"
