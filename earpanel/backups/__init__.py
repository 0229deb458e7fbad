"""A whole site in one zip file, which any supported database can take back.

The manifest names the migrations that the tables had, so that a later release can rebuild those
very tables, fill them, and migrate on from there. A table is JSON Lines: first its columns' names,
then a block of rows per line.
"""

from collections.abc import Sequence
from dataclasses import dataclass

FORMAT = 1
MANIFEST = "manifest.json"
TABLES = "tables/"
FILES = "files/"


@dataclass(frozen=True)
class Contents:
    rows: int
    files: int
    missing: Sequence[str] = ()  # named by a row, but not in the storage

    def __str__(self) -> str:
        return f"{self.rows:,} rows and {self.files:,} files"
