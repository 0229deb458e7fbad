"""Cutting a long recording and its text into pieces, so that the cost grows only with its length.

A window of audio is matched with as much of the text as it holds, and cut at its best pause.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from annotation.phonetics.acoustic_model import Floats
from annotation.phonetics.chain import PAUSE, frames_needed
from annotation.phonetics.features import RATE, STEP
from annotation.phonetics.first_pass import Path, find_path
from annotation.phonetics.pronunciation import Pronounced

_WINDOW = 15 * RATE // STEP
_EARLIEST_CUT, _LATEST_CUT = 0.3, 0.7
# Nobody speaks so fast that the shortest phones the model allows would fill more of a window.
_FASTEST = 0.65


def cut(samples: Floats, words: Sequence[Pronounced]) -> Iterator[tuple[slice, slice]]:
    """Ranges of samples with their ranges of words. Stretches without words are left out."""
    needed = np.array([0, *accumulate(frames_needed([word]) for word in words)])
    frames = len(samples) // STEP
    frame = word = 0
    while word < len(words) and frames - frame > _WINDOW:
        reach = int(np.searchsorted(needed, needed[word] + _FASTEST * _WINDOW))
        ahead = words[word:reach]
        path = find_path(samples[frame * STEP : (frame + _WINDOW) * STEP], ahead, open_end=True)
        length, spoken = _best_cut(path, ahead)
        # Where the text is not what was said, keep the words that are left within the time left.
        overdue = int(np.searchsorted(needed, needed[-1] - (frames - frame - length)))
        spoken = max(spoken, overdue - word)
        length = max(length, int(needed[word + spoken] - needed[word]))
        if spoken:
            yield slice(frame * STEP, (frame + length) * STEP), slice(word, word + spoken)
        frame, word = frame + length, word + spoken
    if word < len(words):
        yield slice(frame * STEP, len(samples)), slice(word, len(words))


def _best_cut(path: Path, words: Sequence[Pronounced]) -> tuple[int, int]:
    """A frame between words, as far from speech as can be, and the number of words before it."""
    phones = path.frame_phones
    owners = np.repeat(np.arange(len(words)), [len(word.sounds) for word in words])
    speech = np.flatnonzero(phones != PAUSE)
    ends = np.flatnonzero(np.diff(owners[phones[speech]], prepend=-1, append=len(words)))
    edges = np.concatenate([[-1], speech, [len(phones)]])
    gap_starts, gap_ends = edges[ends] + 1, edges[ends + 1]
    earliest, latest = _EARLIEST_CUT * len(phones), _LATEST_CUT * len(phones)
    low, high = np.maximum(gap_starts, earliest), np.minimum(gap_ends, latest)
    room = np.where(gap_ends < 1, -np.inf, high - low)
    best = int(room.argmax())
    return int(np.clip((low[best] + high[best]) / 2, gap_starts[best], gap_ends[best])), best
