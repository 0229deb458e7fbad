"""A goodness of pronunciation that needs no phone labels from people, in any language.

The better half of each phone's examples in the study, as the aligner judges them, shows how the
phone should sound to Whisper. Linear discriminants then say how much each spoken phone is like
itself and not like the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.scoring.features import Block, Codes, Features, Floats, Matrix
from analysis.scoring.folds import speaker_folds

FOLDS = 5
SHRINKAGE = 0.05
TEMPERATURE = 4
FEWEST_EXAMPLES = 3
RECORDINGS_PER_BLOCK = 1000
WIDTH = 12


@dataclass(frozen=True)
class Reference:
    labels: tuple[str, ...]
    weights: Floats
    offsets: Floats

    def judge(self, recordings: Sequence[Features]) -> Floats:
        """A row per recording; NaN if it has none of the known phones."""
        if len(self.labels) < 2:
            return np.full((len(recordings), WIDTH), np.nan)
        weights = self.weights.astype(np.float32)
        logits = np.concatenate([states(each) @ weights for each in recordings]) + self.offsets
        phone = pd.Index(self.labels).get_indexer(pd.Index(labels_of(recordings)))
        own = np.arange(len(phone)), phone
        logits -= logits.max(axis=1, keepdims=True)
        level = logits[own]
        chance = level - np.log(np.exp(logits).sum(axis=1))
        above_most = level - logits.mean(axis=1)
        logits[own] = -np.inf
        lead = level - logits.max(axis=1)
        recording = np.repeat(np.arange(len(recordings)), [len(f.phones) for f in recordings])
        table = pd.DataFrame(np.column_stack([chance, lead, above_most, np.exp(chance)]))
        by_recording = table[phone >= 0].groupby(recording[phone >= 0])
        summary = pd.concat(
            [by_recording.mean(), by_recording.median(), by_recording.min()], axis=1
        )
        return summary.reindex(range(len(recordings))).to_numpy()


def states(recording: Features) -> Matrix:
    return recording.blocks[Block.PHONES][:, 1:].astype(np.float32)


def labels_of(recordings: Sequence[Features]) -> list[str]:
    return [label for recording in recordings for label in recording.phones]


def fit_reference(recordings: Sequence[Features], speakers: Codes) -> tuple[Reference, Floats]:
    """The reference, and each recording as judged by one that has not heard its speaker."""
    fits = np.concatenate([each.blocks[Block.PHONES][:, 0] for each in recordings], dtype=float)
    typical = pd.Series(fits).groupby(np.array(labels_of(recordings))).median()
    folds = [test for _, test in speaker_folds(speakers, FOLDS)]
    sums = [example_sums([recordings[row] for row in test], typical) for test in folds]
    total = np.sum(sums, axis=0)
    judged = np.empty((len(recordings), WIDTH))
    for test, own in zip(folds, sums, strict=True):
        others = discriminants(total - own, list(typical.index))
        judged[test] = others.judge([recordings[row] for row in test])
    return discriminants(total, list(typical.index)), judged


def example_sums(recordings: Sequence[Features], typical: "pd.Series[float]") -> Floats:
    """Sums of products over the good examples, of their one-hot label followed by their state."""
    sums = []
    for first in range(0, len(recordings), RECORDINGS_PER_BLOCK):
        block = recordings[first : first + RECORDINGS_PER_BLOCK]
        rows = np.concatenate([each.blocks[Block.PHONES] for each in block])
        phone = typical.index.get_indexer(pd.Index(labels_of(block)))
        good = rows[:, 0] >= typical.to_numpy()[phone]
        examples = np.hstack([np.eye(len(typical), dtype=np.float32)[phone[good]], rows[good, 1:]])
        sums.append(examples.T @ examples)
    return np.asarray(np.sum(sums, axis=0, dtype=float))


def discriminants(sums: Floats, labels: list[str]) -> Reference:
    size = len(labels)
    counts, totals, products = sums.diagonal()[:size], sums[:size, size:], sums[size:, size:]
    means = totals / counts.clip(min=1)[:, None]
    scatter = (products - means.T @ totals) / max(counts.sum(), 1)
    scatter += np.eye(len(scatter)) * max(SHRINKAGE * scatter.diagonal().mean(), 1e-4)
    known = np.flatnonzero(counts >= FEWEST_EXAMPLES)
    weights = np.linalg.solve(scatter, means[known].T) / TEMPERATURE
    offsets = -(means[known].T * weights).sum(axis=0) / 2
    return Reference(tuple(labels[each] for each in known), weights, offsets)
