"""Cole et al.'s comparison of two transcribers, with A as the reference.

Counts are summed over files and divided last. A share of nothing is None.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from analysis.transcription import sounds
from analysis.transcription.alignment import UNPAIRED, Side, by_similarity, fewest_edits
from analysis.transcription.labels import CLASSES, Label, LabelSet, in_ipa
from analysis.transcription.segments import Floats, Ints, Segments, merge_closures

LEVELS = ("full", "base", "broad")
THRESHOLDS = (2, 4, 6, 11, 20, 50)  # Milliseconds.
CURVE = range(1, 101)
UNLISTED = "unlisted"
EXAMPLES = 6

Interval = tuple[float, float]


@dataclass(frozen=True)
class Edits:
    """`interval` is 95% over files. The reverse figures take B as the reference."""

    reference: int
    substitutions: int
    insertions: int
    deletions: int
    accuracy: float | None
    interval: Interval | None
    reverse_accuracy: float | None
    reverse_interval: Interval | None


@dataclass(frozen=True)
class ClassRow:
    """The shares of A's segments of one class in the alignment of base labels."""

    count: int
    correct: float
    substituted: float
    deleted: float
    boundaries: dict[str, float | None]


@dataclass(frozen=True)
class Confusion:
    """Base labels, "" where a side has no segment. An example is a file's number, start and end."""

    a: str
    b: str
    count: int
    examples: list[tuple[int, float, float]]


@dataclass(frozen=True)
class Comparison:
    files: int
    full: Edits
    base: Edits
    broad: Edits
    guided: Edits | None
    # By threshold in ms: the share of starts and ends that differ by less.
    boundaries: dict[str, float | None]
    boundary_intervals: dict[str, Interval | None]
    boundary_count: int
    boundary_curve: list[float]
    classes: dict[str, ClassRow]
    # Of the disagreements on broad classes, the share that are insertions or deletions.
    broad_gap_share: float | None
    confusions: list[Confusion]
    label_classes: dict[str, str]
    unlisted_a: dict[str, int]
    unlisted_b: dict[str, int]
    closures_merged: bool


def compare(
    a: Segments,
    b: Segments,
    set_a: LabelSet | None = None,
    set_b: LabelSet | None = None,
    guided: bool = False,
) -> Comparison:
    """Compare the same files in the same order. Give both sides a label set, or neither."""
    a, b, merged = _common_terms(a, b, set_a, set_b)
    sound_a, sound_b, distances = _sounds(a, b)
    sides, partners, edits = {}, {}, {}
    for level in LEVELS:
        keys_a, keys_b = _keys(a, b, level)
        sides[level] = Side(a, keys_a, sound_a), Side(b, keys_b, sound_b)
        same = next((other for other in partners if _same_keys(sides[other], sides[level])), None)
        partners[level] = partners[same] if same else fewest_edits(*sides[level], distances)
        edits[level] = edits[same] if same else _edits(*sides[level], partners[level])
    similar = None
    if guided and distances is not None:
        similar = _edits(*sides["base"], by_similarity(*sides["broad"], distances))
    rows, errors = _boundary_errors(*sides["broad"], partners["broad"])
    boundaries, intervals = _boundaries_by_file(a.files[rows], errors, len(a.sizes))
    below = np.cumsum(np.bincount(np.minimum(errors, CURVE[-1]).ravel(), minlength=CURVE.stop))
    gaps = edits["broad"].insertions + edits["broad"].deletions
    return Comparison(
        len(a.sizes),
        *(edits[level] for level in LEVELS),
        guided=similar,
        boundaries=boundaries,
        boundary_intervals=intervals,
        boundary_count=errors.size,
        boundary_curve=(below[: len(CURVE)] / errors.size).tolist() if errors.size else [],
        classes=_classes(*sides["base"], partners["base"], rows, errors) if set_a else {},
        broad_gap_share=_share(gaps, gaps + edits["broad"].substitutions),
        confusions=_confusions(*sides["base"], partners["base"]),
        label_classes={x.base: x.broad for x in [*b.labels, *a.labels] if x.broad},
        unlisted_a=a.unlisted() if set_a else {},
        unlisted_b=b.unlisted() if set_b else {},
        closures_merged=merged,
    )  # fmt: skip


def _common_terms(
    a: Segments, b: Segments, set_a: LabelSet | None, set_b: LabelSet | None
) -> tuple[Segments, Segments, bool]:
    if not set_a or not set_b or set_a.rows == set_b.rows:
        return a, b, False
    merged = ("closure" in set_a.classes) != ("closure" in set_b.classes)
    if merged:
        a, b = merge_closures(a), merge_closures(b)
    if set_a.has_ipa and set_b.has_ipa:
        a, b = (replace(side, labels=list(map(in_ipa, side.labels))) for side in (a, b))
    return a, b, merged


def _numbered(a: Segments, b: Segments, values: list[object]) -> tuple[Ints, Ints]:
    """Number the distinct values, given one for each label of a and then of b."""
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
    return codes[: len(a.labels)][a.codes], codes[len(a.labels) :][b.codes]


def _keys(a: Segments, b: Segments, level: str) -> tuple[Ints, Ints]:
    """A label outside the set is a class of its own."""
    return _numbered(a, b, [getattr(x, level) or (x.full,) for x in [*a.labels, *b.labels]])


def _same_keys(first: tuple[Side, Side], second: tuple[Side, Side]) -> bool:
    return all(np.array_equal(x.keys, y.keys) for x, y in zip(first, second, strict=True))


def _sounds(a: Segments, b: Segments) -> tuple[Ints, Ints, Floats | None]:
    """Labels with one base share a sound, as do all labels outside the set."""
    labels = [label if label.broad else Label("", "") for label in [*a.labels, *b.labels]]
    distinct: dict[tuple[str, str | None], Label] = {}
    for label in labels:
        distinct.setdefault((label.base, label.broad), label)
    numbers = _numbered(a, b, [(label.base, label.broad) for label in labels])
    known = any(label.broad for label in labels)
    return *numbers, sounds.distances(list(distinct.values())) if known else None


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


@cache
def t_quantile(freedom: int) -> float:
    """Student's t for 95%. Importing SciPy for it would take longer than most comparisons."""
    # With t = √freedom · tan(angle), the density is proportional to cos(angle)^(freedom − 1).
    edges = np.linspace(0, min(np.pi / 2, 10 / np.sqrt(freedom)), 4001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * mass[-1], mass, edges[1:])))


def _interval(parts: Ints, wholes: Ints, lowest: float = -np.inf) -> Interval | None:
    """For a ratio of sums over files: Student's t on the files' residuals."""
    used = int(np.count_nonzero(wholes))
    if used < 2:
        return None
    ratio = parts.sum() / wholes.sum()
    error = np.sqrt(used / (used - 1) * np.sum((parts - ratio * wholes) ** 2)) / wholes.sum()
    reach = t_quantile(used - 1) * error
    return float(max(ratio - reach, lowest)), float(min(ratio + reach, 1))


def _equal(a: Side, b: Side, partners: Ints) -> NDArray[np.bool_]:
    equal: NDArray[np.bool_] = np.append(b.keys, -1)[partners] == a.keys
    return equal


def _edits(a: Side, b: Side, partners: Ints) -> Edits:
    size_a, size_b = a.segments.sizes, b.segments.sizes
    paired, correct = (
        np.diff(np.concatenate([[0], np.cumsum(flags)])[a.segments.offsets])
        for flags in (partners != UNPAIRED, _equal(a, b, partners))
    )
    insertions, deletions = size_b - paired, size_a - paired
    return Edits(
        reference=int(size_a.sum()),
        substitutions=int((paired - correct).sum()),
        insertions=int(insertions.sum()),
        deletions=int(deletions.sum()),
        accuracy=_share((correct - insertions).sum(), size_a.sum()),
        interval=_interval(correct - insertions, size_a),
        reverse_accuracy=_share((correct - deletions).sum(), size_b.sum()),
        reverse_interval=_interval(correct - deletions, size_b),
    )


def _boundary_errors(a: Side, b: Side, partners: Ints) -> tuple[Ints, Ints]:
    """The segments paired within their class, and the whole ms between their starts and ends."""
    rows = np.flatnonzero(_equal(a, b, partners))
    others = partners[rows]
    starts = a.segments.starts[rows] - b.segments.starts[others]
    ends = a.segments.ends[rows] - b.segments.ends[others]
    # The added nanosecond keeps 0.102 − 0.1 from counting as less than 2 ms.
    return rows, (np.abs([starts, ends]) * 1000 + 1e-6).astype(np.intp)


def _below_thresholds(groups: Ints, errors: Ints, count: int) -> tuple[Ints, Ints]:
    """For each group, the number of boundaries below each threshold, and of all its boundaries."""
    size = THRESHOLDS[-1] + 1
    cells = (groups * size + np.minimum(errors, size - 1)).ravel()
    below = np.bincount(cells, minlength=count * size).reshape(count, size).cumsum(axis=1)
    return below[:, np.array(THRESHOLDS) - 1], below[:, -1]


def _boundaries_by_file(
    files: Ints, errors: Ints, count: int
) -> tuple[dict[str, float | None], dict[str, Interval | None]]:
    below, totals = _below_thresholds(files, errors, count)
    columns = dict(zip(map(str, THRESHOLDS), below.T, strict=True))
    return (
        {ms: _share(column.sum(), totals.sum()) for ms, column in columns.items()},
        {ms: _interval(column, totals, 0.0) for ms, column in columns.items()},
    )


def _classes(a: Side, b: Side, partners: Ints, rows: Ints, errors: Ints) -> dict[str, ClassRow]:
    names = (*CLASSES, UNLISTED)
    by_label = [names.index(label.broad or UNLISTED) for label in a.segments.labels]
    classes = np.array(by_label, np.intp)[a.segments.codes]
    outcomes = np.where(partners == UNPAIRED, 2, ~_equal(a, b, partners))
    table = np.bincount(classes * 3 + outcomes, minlength=3 * len(names)).reshape(-1, 3)
    below, totals = _below_thresholds(classes[rows], errors, len(names))
    found = {}
    for name, counts, within, total in zip(names, table, below, totals, strict=True):
        if count := int(counts.sum()):
            shares = {str(ms): _share(n, total) for ms, n in zip(THRESHOLDS, within, strict=True)}
            correct, substituted, deleted = (counts / count).tolist()
            found[name] = ClassRow(count, correct, substituted, deleted, shares)
    return found


def _confusions(a: Side, b: Side, partners: Ints) -> list[Confusion]:
    """Every pair of base labels that occurs, the most frequent first."""
    first, second = a.segments, b.segments
    names = ["", *dict.fromkeys(label.base for label in [*first.labels, *second.labels])]
    inserted = np.ones(len(b.keys) + 1, bool)
    inserted[partners] = False
    added = np.flatnonzero(inserted[:-1])
    paired = (a.keys + 1) * len(names) + np.append(b.keys + 1, 0)[partners]
    cells = np.concatenate([paired, b.keys[added] + 1])
    order = np.argsort(cells.astype(np.min_scalar_type(len(names) ** 2)), kind="stable")
    begins = np.flatnonzero(np.diff(cells[order], prepend=-1))
    counts = np.diff(begins, append=len(cells))
    # Examples are spread evenly over a cell, and so over the files.
    taken = np.minimum(counts, EXAMPLES)[:, None]
    picks = order[begins[:, None] + np.arange(EXAMPLES) % taken * counts[:, None] // taken]
    files, starts, ends = (
        np.concatenate([ours, theirs[added]])[picks].tolist()
        for ours, theirs in (
            (first.files, second.files),
            (first.starts, second.starts),
            (first.ends, second.ends),
        )
    )
    confusions = []
    for n, (cell, count) in enumerate(np.c_[cells[order[begins]], counts].tolist()):
        examples = list(zip(files[n], starts[n], ends[n], strict=True))[:count]
        confusions.append(
            Confusion(names[cell // len(names)], names[cell % len(names)], count, examples)
        )
    return sorted(confusions, key=lambda confusion: -confusion.count)
