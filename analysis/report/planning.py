"""Hönig et al.'s Table 2 and Figure 2, and the raters that a target needs."""

from collections.abc import Mapping

import numpy as np

from analysis.agreement import Analysis, Model
from analysis.agreement.panel import ONE_GROUP
from analysis.agreement.planner import Link, Mix
from analysis.charts import Axis, Line, Point, Rule, line_chart
from analysis.report.blocks import Block, Chart, Section, Table, Text
from analysis.report.words import (
    UNDEFINED,
    counted,
    figure,
    file_stem,
    listed,
    needed,
    number,
)

_MOST_LINES = 6


def assumption(level: str, stimuli_per_unit: float) -> str:
    counts = "Forecasts count ratings per stimulus, for means corrected for severity"
    if level == "stimulus":
        return f"{counts}, and hold for the score of a single stimulus."
    each = counted(stimuli_per_unit, "sentence" if level == "speaker" else "stimulus")
    return f"{counts}, and assume {each} per {level}."


def curves(
    question: str, model: Model, level: str, target: float, scorer: Mapping[str, float]
) -> list[Chart]:
    """A chart per ground truth. `scorer` holds a scorer's correlation with each."""
    marks = ", with 95% bands and a point for the present ratings" * _measured(model)
    return [
        Chart(
            file_stem("forecast", question, truth),
            f"Against the ground truth of {truth}, per {level}{marks}",
            _curve_chart(model, truth, target, scorer.get(truth)),
        )
        for truth in model.names
    ]


def _measured(model: Model) -> bool:
    return all(group.ratings for group in model.groups)


def _sources(model: Model, truth: str) -> list[str]:
    """The groups to set against a truth: all that are linked with it, unless they are many."""
    few = len(model.groups) <= _MOST_LINES
    return [name for name in model.names if name == truth or (few and model.linked(name, truth))]


def _curve_chart(model: Model, truth: str, target: float, scorer: float | None) -> str:
    groups = [group for group in model.groups if group.name in _sources(model, truth)]
    need = min(model.need(truth, target).ratings or 0, 1000)
    most = max(20, 1.5 * need, *(1.2 * group.ratings for group in groups))
    counts = np.geomspace(1, most, 30)
    lines = [
        Line(group.name, counts.tolist(), *model.curve(group.name, counts, truth).tolist())
        for group in groups
    ]
    points = []
    for group in (group for group in groups if group.ratings >= 0.99):
        now = model.correlation(group.name, group.ratings, truth)
        tip = f"{group.name} now: {figure(now, 3)}"
        points.append(Point(group.ratings, now.value or 0, tip, group.name))
    rules = [Rule(target, f"target {target:g}")]
    if scorer is not None:
        rules.append(Rule(scorer, f"scorer {number(scorer)}"))
    across, up = Axis("Ratings per stimulus", 1, most, log=True), Axis("Correlation", high=1)
    return line_chart(f"Forecast for the ground truth of {truth}", lines, across, up, points, rules)


def needs(question: str, model: Model, level: str, target: float) -> Table:
    rows = [
        [
            group,
            *(
                needed(model.need(group, target, truth))
                if group in _sources(model, truth)
                else UNDEFINED
                for truth in model.names
            ),
        ]
        for group in model.names
    ]
    caption = f"How often each stimulus must be rated to reach {target:g} per {level}"
    return Table(
        file_stem("needed", question),
        caption + ", with the range that the band allows" * _measured(model),
        ["Raters from", *(f"Ground truth of {truth}" for truth in model.names)],
        rows,
    )


def across_groups(question: str, model: Model, level: str) -> list[Block]:
    """Table 2, with c itself on the diagonal, and the pooled target."""
    links = {frozenset((link.first, link.second)): link for link in model.links}
    rows = []
    for row, group in enumerate(model.groups):
        others = [_link_cell(links[frozenset((group.name, n))]) for n in model.names[row + 1 :]]
        rows.append([group.name, *[""] * row, figure(group.c, 3), *others])
    caption = f"Correlation of two raters per {level}, within groups (c) and across them (e)"
    if len(rows) > 1:
        caption += "; in parentheses, that of the groups' ground truths"
    blocks: list[Block] = [Table(file_stem("groups", question), caption, ["", *model.names], rows)]
    blocks += [
        Text(f"{link.first} and {link.second} cannot be related, since {link.e.reason}.", "note")
        for link in model.links
        if link.e.reason
    ]
    if len(rows) > 1 and _measured(model) and model.linked(*model.names):
        now = {group.name: group.ratings for group in model.groups}
        pooled = [
            [label, *(figure(model.pooled(now, truth, way), 3) for truth in model.names)]
            for way, label in (("groups", "Mean of the group means"), ("ratings", "Mean of all"))
        ]
        caption = "Correlation of the pooled score with each ground truth"
        blocks.append(Table(file_stem("pooled", question), caption, ["", *model.names], pooled))
    return blocks


def _link_cell(link: Link) -> str:
    return UNDEFINED if link.e.reason else f"{figure(link.e, 3)} ({figure(link.truths, 3)})"


def scorer_truths(model: Model, r: float, group: str) -> dict[str, float]:
    """A scorer's correlation with each ground truth, from its r with the scores it learned.

    Those are one group's, or with `group` empty the mean of the group means.
    """
    ratings = {one.name: one.ratings for one in model.groups if group in ("", one.name)}
    found = {truth: model.pooled(ratings, truth).value for truth in model.names if ratings}
    return {truth: r * value for truth, value in found.items() if value is not None}


def scorer_worth(model: Model, scorer: Mapping[str, float]) -> list[Text]:
    amounts = [
        counted(worth, "rater") + f" from {group}" * (group != ONE_GROUP)
        for group, correlation in scorer.items()
        if (worth := model.worth(correlation, group)) is not None
    ]
    if not amounts:
        return []
    return [Text(f"The automatic scorer is worth about {', or '.join(amounts)}.")]


def mix_in_words(mix: Mix | None, target: float, truths: list[str]) -> str:
    aim = f"{target:g} with the ground truth{'s' * (len(truths) > 1)} of {listed(truths)}"
    if mix is None:
        return f"No mix of the priced groups is known to reach {aim}."
    parts = listed([f"{counted(n, 'rating')} from {group}" for group, n in mix.ratings.items()])
    pooling = {"ratings": "their mean", "groups": "the mean of the group means"}[mix.pooling]
    return (
        f"The cheapest way to {aim} is {parts} per stimulus. That costs {mix.cost:,.2f}, "
        f"and {pooling} reaches {number(mix.correlation, 3)}."
    )


def mixes_section(analysis: Analysis, mixes: Mapping[str, Mix | None]) -> list[Section]:
    target = analysis.options.target
    texts: list[Block] = [
        Text(f"{question}: {mix_in_words(mix, target, analysis.models[question].names)}")
        for question, mix in mixes.items()
    ]
    return [Section("The cheapest mix", texts)] if texts else []
