"""What dashboards and reports are made of: sections of text, tables and charts.

Everything here is plain text, escaped when it is written out, except a chart's `svg`.
"""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Text:
    """A paragraph. Its `role` is "lead" (the answer), "body", "note" or "warning".

    A "headline" is one of several answers, each of which begins with its subject and a colon.
    """

    text: str
    role: str = "body"


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold words and the others numbers.

    `name` is the stem of its files in a download. `plays` holds a stimulus's name for each row
    that a page may play. A `folded` table starts closed.
    """

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    plays: list[str] = field(default_factory=list)
    folded: bool = False


@dataclass(frozen=True)
class Chart:
    """`svg` comes from `analysis.charts`. Charts that follow one another share a row."""

    name: str
    caption: str
    svg: str


Block = Text | Table | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


_KINDS = {kind.__name__: kind for kind in (Text, Table, Chart)}


def sections_to_json(sections: list[Section]) -> list[dict[str, Any]]:
    return [
        {
            "title": section.title,
            "blocks": [[type(block).__name__, asdict(block)] for block in section.blocks],
        }
        for section in sections
    ]


def sections_from_json(stored: list[dict[str, Any]]) -> list[Section]:
    return [
        Section(section["title"], [_KINDS[kind](**fields) for kind, fields in section["blocks"]])
        for section in stored
    ]
