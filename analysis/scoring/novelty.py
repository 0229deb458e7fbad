"""Noticing speech that is unlike what a scorer learnt from, where its figures promise nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.scoring.features import Block, Codes, Features, Floats
from analysis.scoring.folds import speaker_folds
from analysis.scoring.model import Standard, tabulate
from analysis.scoring.prosody import SPAN, feature_names

USUAL = 0.975
"""The share of unseen speakers' ordinary recordings that raise no flag."""
MOST_RECORDINGS = 1300
DIRECTIONS = 64
FOLDS = 5


@dataclass(frozen=True)
class Variation:
    """The usual ways in which a block of features varies."""

    block: str
    standard: Standard
    directions: NDArray[np.float16]

    def left_over(self, recordings: Sequence[Features]) -> Floats:
        """The logarithm of the variance that those ways do not explain."""
        x = self.standard.apply(tabulate(recordings, {Block(self.block): 1})[0])
        unexplained = np.square(x).sum(axis=1) - np.square(x @ self.directions).sum(axis=1)
        return np.asarray(np.log(unexplained.clip(min=1e-6)))


@dataclass(frozen=True)
class Novelty:
    """Short recordings have noisier features, so the limit depends on the length."""

    variation: Variation
    lengths: Floats
    """The shortest and the longest speech learnt from."""
    limits: Floats
    """At those two lengths."""

    def is_unlike(self, recording: Features) -> bool:
        limit = np.interp(np.log1p(speech_seconds(recording)), np.log1p(self.lengths), self.limits)
        return bool(self.variation.left_over([recording])[0] > limit)


def speech_seconds(recording: Features) -> float:
    return float(recording.blocks[Block.SOUND][feature_names()[Block.SOUND].index(SPAN)])


def fit_novelty(block: Block, recordings: Sequence[Features], speakers: Codes) -> Novelty:
    """The limit comes from left-out speakers, since new speakers always lie a little further."""
    seconds = np.array([speech_seconds(recording) for recording in recordings])
    lengths = np.array([seconds.min(), seconds.max()])
    step = -(-len(recordings) // MOST_RECORDINGS)
    recordings, speakers, x = recordings[::step], speakers[::step], np.log1p(seconds[::step])
    left = np.empty(len(recordings))
    for train, test in speaker_folds(speakers, FOLDS):
        variation = usual_variation(block, [recordings[row] for row in train])
        left[test] = variation.left_over([recordings[row] for row in test])
    slope = min(np.mean((x - x.mean()) * left) / (x.var() + 1e-4), 0)
    limits = np.quantile(left - slope * x, USUAL) + slope * np.log1p(lengths)
    return Novelty(usual_variation(block, recordings), lengths, limits)


def usual_variation(block: Block, recordings: Sequence[Features]) -> Variation:
    x, weight = tabulate(recordings, {block: 1})
    standard = Standard.of(x, weight)
    standard.apply(x)
    count = min(DIRECTIONS, min(x.shape) // 8)
    # Three rounds of subspace iteration come close enough to the principal components.
    directions = np.random.default_rng(0).standard_normal((x.shape[1], count), np.float32)
    for _ in range(3):
        directions = np.linalg.qr(x.T @ (x @ directions)).Q.astype(np.float32)
    return Variation(block, standard, directions.astype(np.float16))
