"""Numbers as people type them."""

import math
import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.tables.escaping import NUMBER

MISSING = frozenset({"", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "-", "–", "—", "."})
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_scores(cells: "pd.Series[str]") -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The numbers (NaN if missing or unclear), and which cells are unclear.

    `1,234` is unclear unless another cell shows that the comma is the decimal mark.
    """
    codes, distinct = pd.factorize(cells.to_numpy())
    texts: list[str] = distinct.tolist()
    doubtful = [bool(_THOUSANDS.fullmatch(text)) for text in texts]
    numbers = np.array([read_number(text) for text in texts], dtype=np.float64)
    has_comma = np.array(["," in text for text in texts], dtype=bool)
    if not (has_comma & ~np.array(doubtful, dtype=bool) & ~np.isnan(numbers)).any():
        numbers[doubtful] = np.nan
    given = np.array([text.casefold() not in MISSING for text in texts], dtype=bool)
    return numbers[codes], (np.isnan(numbers) & given)[codes]


def read_number(text: str) -> float:
    """NaN unless the text is a finite number, with a point or a comma as its decimal mark."""
    text = text.replace("−", "-").replace(",", ".")
    number = float(text) if NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan
