"""Find the file that a table's row means."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from experiments.domain.importing.files import File, plain_name
from experiments.tables.stimuli import stem

Parts = tuple[str, ...]


def match_files(names: Iterable[str], folder: str, files: Sequence[File]) -> dict[str, list[File]]:
    """The files that each name may mean: one if it is clear, and otherwise none or several.

    A name is first taken as a path from the table's `folder`. Failing that, letter case and a
    missing ending are forgiven, and so are leading folders that only one side has. A file that
    two different names could mean is given to neither, since a wrong recording would go unseen.
    """
    exact = {posixpath.normpath(file.name): file for file in files}
    paths = {name: posixpath.normpath(plain_name(f"{folder}/{name}")) for name in names}
    matches = {name: [exact[path]] for name, path in paths.items() if path in exact}
    taken = {file.name for (file,) in matches.values()}

    whole: dict[Parts, list[File]] = defaultdict(list)
    tails: dict[Parts, list[File]] = defaultdict(list)
    for file in files:
        if file.name not in taken:
            *folders, last = _parts(file.name)
            for parts in {(*folders, last), (*folders, stem(last))}:
                whole[parts].append(file)
                for tail in _tails(parts):
                    tails[tail].append(file)

    claims: dict[str, set[Parts]] = defaultdict(set)
    guesses = {}
    for name in paths.keys() - matches.keys():
        parts = _parts(name)
        shorter = (whole[tail] for tail in _tails(parts) if tail in whole)
        guesses[name] = (tails.get(parts) or next(shorter, []))[:3]
        if len(guesses[name]) == 1:
            claims[guesses[name][0].name].add(parts)
    for name, found in guesses.items():
        matches[name] = [] if len(found) == 1 and len(claims[found[0].name]) > 1 else found
    return matches


def _parts(name: str) -> Parts:
    return tuple(part for part in plain_name(name).casefold().split("/") if part != "..") or ("",)


def _tails(parts: Parts) -> list[Parts]:
    return [parts[start:] for start in range(max(len(parts) - 20, 0), len(parts))]
