"""Noticing speech that is unlike what a scorer learnt from, where its figures promise nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.scoring.features import Block, Codes, Features, Floats
from analysis.scoring.folds import speaker_folds
from analysis.scoring.model import Standard, tabulate

USUAL = 0.985
"""The share of unseen speakers' ordinary recordings that raise no flag."""
MOST_RECORDINGS = 1500
DIRECTIONS = 24
FOLDS = 10


@dataclass(frozen=True)
class Novelty:
    """Measures what is left of a recording's features after the usual ways in which they vary."""

    block: str
    standard: Standard
    directions: Floats
    limit: float = 0

    def distances(self, recordings: Sequence[Features]) -> Floats:
        x = self.standard.apply(tabulate(recordings, {Block(self.block): 1})[0])
        return np.asarray(np.square(x).sum(axis=1) - np.square(x @ self.directions).sum(axis=1))


def fit_novelty(block: Block, recordings: Sequence[Features], speakers: Codes) -> Novelty:
    """The limit comes from left-out speakers, since new speakers always lie a little further."""
    step = -(-len(recordings) // MOST_RECORDINGS)
    recordings, speakers = recordings[::step], speakers[::step]
    distances = [
        usual_variation(block, [recordings[row] for row in train]).distances(
            [recordings[row] for row in test]
        )
        for train, test in speaker_folds(speakers, FOLDS)
    ]
    whole = usual_variation(block, recordings)
    limit = float(np.quantile(np.concatenate(distances), USUAL))
    return Novelty(block, whole.standard, whole.directions, limit)


def usual_variation(block: Block, recordings: Sequence[Features]) -> Novelty:
    x, weight = tabulate(recordings, {block: 1})
    standard = Standard.of(x, weight)
    standard.apply(x)
    count = min(DIRECTIONS, min(x.shape) // 8)
    # Three rounds of subspace iteration come close enough to the principal components.
    directions = np.random.default_rng(0).standard_normal((x.shape[1], count), np.float32)
    for _ in range(3):
        directions = np.linalg.qr(x.T @ (x @ directions)).Q.astype(np.float32)
    return Novelty(block, standard, directions.astype(float))
