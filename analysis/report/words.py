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
    results = analysis.of(question)
    groups = {result.group for result in analysis.results}
    named = len(groups) > 1 or results[0].group.endswith("(simulated)")
    nominal = results[0].nominal
    figures = {
        f" for {r.group}" * named: r.coefficients["alpha"] if nominal else r.forecast.reliability
        for r in results
    }
    subject = "alpha" if nominal else "reliability"
    known = [figure(one, 3) + group for group, one in figures.items() if not one.reason]
    clauses = [f"{subject} is {listed(known)}"] if known else []
    if known and not nominal:
        clauses.append(_outlook(results, analysis.options.target, named))
    clauses += [
        f"{subject} is not known{group}, since {one.reason}"
        for group, one in figures.items()
        if one.reason
    ]
    return f"{question}, per {results[0].units.level}: {'; '.join(clauses)}."


def _outlook(results: list[Result], target: float, named: bool) -> str:
    wanted = []
    for result in (result for result in results if result.forecast.need):
        more, unrated = result.forecast.more_raters, result.counts.unrated_stimuli
        amount = "over a million raters" if more is None else f"about {counted(more, 'more rater')}"
        if more != 0:
            rest = f" ({counted(unrated, 'stimulus')} still unrated)" * bool(unrated)
            wanted.append(amount + f" from {result.group}" * named + rest)
    if not wanted:
        return f"no more raters are needed for {target:g}"
    return f"reaching {target:g} needs {listed(wanted)}"
