"""Cutting a long recording and its text into pieces, so that the cost grows only with its length.

A window of audio is matched with as much of the text as it holds, and cut at its best pause.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from scipy.ndimage import median_filter

from annotation.phonetics.acoustic_model import Floats
from annotation.phonetics.chain import PAUSE, frames_needed
from annotation.phonetics.features import RATE, STEP
from annotation.phonetics.first_pass import Path, find_path
from annotation.phonetics.pronunciation import Pronounced

_WINDOW = 15 * RATE // STEP
_EARLIEST_CUT, _LATEST_CUT = 0.3, 0.7
# Nobody speaks so fast that the shortest phones the model allows would fill more of a window.
_FASTEST = 0.65
# When most of three seconds fit this badly, the speaker has left the text, and the search for the
# next word moves on by two seconds at a time.
_OFF_TEXT_FIT, _OFF_TEXT_FRAMES, _SKIP = -4.5, 300, 200


def cut(samples: Floats, words: Sequence[Pronounced]) -> Iterator[tuple[slice, slice]]:
    """Ranges of samples with their ranges of words. A piece may have no words."""
    needed = np.array([0, *accumulate(frames_needed([word]) for word in words)])
    frames = len(samples) // STEP
    frame = word = 0
    while frames - frame > _WINDOW:
        reach = int(np.searchsorted(needed, needed[word] + _FASTEST * _WINDOW))
        ahead = words[word:reach]
        path = find_path(samples[frame * STEP : (frame + _WINDOW) * STEP], ahead, open_end=True)
        length, spoken = _best_cut(path, ahead)
        # Where the text is not what was said, keep the words that are left within the time left.
        overdue = int(np.searchsorted(needed, needed[-1] - (frames - frame - length)))
        spoken = max(spoken, overdue - word)
        length = max(length, int(needed[word + spoken] - needed[word]))
        yield slice(frame * STEP, (frame + length) * STEP), slice(word, word + spoken)
        frame, word = frame + length, word + spoken
    if frame < frames:
        yield slice(frame * STEP, len(samples)), slice(word, len(words))


def _best_cut(path: Path, words: Sequence[Pronounced]) -> tuple[int, int]:
    """A frame between words, as far from speech as can be, and the number of words before it."""
    phones = path.frame_phones
    owners = np.array([number for number, word in enumerate(words) for _ in word.sounds], int)
    speech = np.flatnonzero(phones != PAUSE)
    ends = np.flatnonzero(np.diff(owners[phones[speech]], prepend=-1, append=len(words)))
    edges = np.concatenate([[-1], speech, [len(phones)]])
    gap_starts, gap_ends = edges[ends] + 1, edges[ends + 1]
    if (lost := _leaves_text(path)) is not None:
        spoken = max(int(np.searchsorted(gap_starts, lost, "right")) - 1, 0)
        return int(gap_starts[spoken]) if spoken else max(lost, _SKIP), spoken
    earliest, latest = _EARLIEST_CUT * len(phones), _LATEST_CUT * len(phones)
    low, high = np.maximum(gap_starts, earliest), np.minimum(gap_ends, latest)
    room = np.where(gap_ends < 1, -np.inf, high - low)
    best = int(room.argmax())
    return int(np.clip((low[best] + high[best]) / 2, gap_starts[best], gap_ends[best])), best


def _leaves_text(path: Path) -> int | None:
    """The frame, before the latest cut, from which something other than the text is said."""
    speech = np.flatnonzero(path.frame_phones != PAUSE)
    if len(speech) < _OFF_TEXT_FRAMES:
        return None
    lost = speech[median_filter(path.fits[speech], _OFF_TEXT_FRAMES) < _OFF_TEXT_FIT]
    return int(lost[0]) if len(lost) and lost[0] < _LATEST_CUT * len(path.fits) else None
