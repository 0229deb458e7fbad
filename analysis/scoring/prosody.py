"""Prosodic features after Hönig et al.: duration, energy, pitch and pauses, by aligned unit.

Each word, syllable and nucleus is measured. A recording is described by each measure's average,
its spread, and its change from one unit to the next, which brings in the context. Keys are the
names that users read.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from analysis.scoring.features import Block
from analysis.scoring.rhythm import mean, rhythm_measures, tempo_measures, variability
from analysis.scoring.voice import STEP, Voice, runs
from annotation.phonetics.utterance import Phone, Syllable, Word

SPAN = "Time from first to last sound"

Measures = dict[str, NDArray[np.float64]]


@cache
def feature_names() -> dict[Block, list[str]]:
    """Every recording has the same features, so an imagined one can tell their names."""
    times, flags = np.arange(100.0) * STEP, np.ones(100, bool)
    voice = Voice(np.zeros(0, np.float32), 0, times, times, flags, flags, times, times)
    words = [Word("a", (Syllable((Phone("a", 0, 1, nucleus=True),), stress=1),))]
    return {
        Block.DURATION: ["Duration of the recording"],
        Block.SOUND: list(sound_prosody(voice)),
        Block.TIMING: list(timing(words)),
        Block.UNITS: list(unit_prosody(voice, words)),
    }


def timing(words: Sequence[Word]) -> dict[str, float]:
    return tempo_measures(words) | rhythm_measures(words)


def unit_prosody(voice: Voice, words: Sequence[Word]) -> dict[str, float]:
    syllables = [syllable for word in words for syllable in word.syllables]
    stressed = np.array([syllable.stress > 0 for syllable in syllables])
    per_word = measure_units(voice, words)
    per_word["length per sound"] = per_word["length"] / [len(word.phones) for word in words]
    per_word["final pause"] = np.array(
        [after.start - word.end for word, after in pairwise(words)] + [0.0]
    )
    per_syllable = measure_units(voice, syllables)
    per_syllable["length per sound"] = per_syllable["length"] / [len(s.phones) for s in syllables]
    per_nucleus = measure_units(voice, [syllable.nucleus for syllable in syllables])
    return {
        **summarise(per_word, "word"),
        **summarise(per_syllable, "syllable"),
        **summarise(per_nucleus, "vowel"),
        **contrast_stress(per_syllable, stressed, "syllable"),
        **contrast_stress(per_nucleus, stressed, "vowel"),
    }


def sound_prosody(voice: Voice) -> dict[str, float]:
    """The features that need no text. Stretches of sound and its peaks stand in for units."""
    first, last = np.flatnonzero(voice.loud)[[0, -1]]
    span = (last + 1 - first) * STEP
    peaks, _ = find_peaks(voice.decibels, height=-20, prominence=3, distance=8)
    silences = np.diff(runs(voice.decibels[first:last] < -25)).ravel() * STEP
    pauses = silences[silences >= 0.2]
    stretches = runs(voice.loud)
    pitch = voice.semitones[voice.voiced if voice.voiced.any() else voice.loud]
    return {
        SPAN: span,
        "Loudness peaks per second": len(peaks) / span,
        "Voiced share of the time": voice.voiced.sum() * STEP / span,
        "Number of silences": len(pauses),
        "Silences' share of the time": pauses.sum() / span,
        "Longest silence": silences.max(initial=0),
        "Spread of pitch": pitch.std(),
        "Range of pitch": np.ptp(np.percentile(pitch, [5, 95])),
        "Speed of pitch movement": mean(np.abs(np.diff(pitch))) / STEP,
        "Speed of loudness movement": mean(np.abs(np.diff(voice.decibels[first:last]))) / STEP,
        "Clarity of the voice": mean(voice.periodicity[voice.voiced]),
        **variability(np.diff(peaks) * STEP, "times between loudness peaks", "P"),
        **summarise(measure_frames(voice, stretches[:, 0], stretches[:, 1]), "stretch of sound"),
    }


def measure_units(voice: Voice, units: Sequence[Word | Syllable | Phone]) -> Measures:
    edges = np.array([(unit.start, unit.end) for unit in units])
    starts, ends = np.searchsorted(voice.times, edges.T)
    starts = starts.clip(max=len(voice.times) - 1)
    measures = measure_frames(voice, starts, np.maximum(ends, starts + 1))
    return measures | {"length": edges[:, 1] - edges[:, 0]}


def measure_frames(voice: Voice, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> Measures:
    """Measure the units that run from `starts` to before `ends`, all at once."""
    counts = ends - starts
    firsts = np.cumsum(counts) - counts
    unit = np.repeat(np.arange(len(counts)), counts)
    position = np.arange(len(unit)) - firsts[unit]
    centred = (position + 0.5) / counts[unit] - 0.5

    def average(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.add.reduceat(values, firsts) / counts)

    measures = {"length": counts * STEP}
    for name, contour in ("pitch", voice.semitones), ("loudness", voice.decibels):
        values = contour[starts[unit] + position]
        level, top = average(values), np.maximum.reduceat(values, firsts)
        rise = 12 * average(values * centred)
        off_line = values - level[unit] - rise[unit] * centred
        measures |= {
            name: level,
            f"peak {name}": top,
            f"{name} range": top - np.minimum.reduceat(values, firsts),
            f"{name} rise": rise,
            f"{name} unevenness": np.sqrt(average(off_line**2)),
            f"lateness of the {name} peak": np.maximum.reduceat(
                np.where(values == top[unit], centred, -1), firsts
            ),
        }
    return measures


def summarise(measures: Measures, unit: str) -> dict[str, float]:
    table = np.array(list(measures.values()))
    several = table.shape[1] > 1
    missing = np.full(len(table), np.nan)
    summaries = {
        "Average {} of a {}": table.mean(axis=1),
        "Greatest {} of a {}": table.max(axis=1),
        "Spread in the {} of a {}": table.std(axis=1) if several else missing,
        "Change in {} from one {} to the next": (
            np.abs(np.diff(table)).mean(axis=1) if several else missing
        ),
    }
    return {
        template.format(name, unit): value
        for template, values in summaries.items()
        for name, value in zip(measures, values.tolist(), strict=True)
    }


def contrast_stress(measures: Measures, stressed: NDArray[np.bool_], unit: str) -> dict[str, float]:
    return {
        f"Extra {name} of a stressed {unit}": mean(values[stressed]) - mean(values[~stressed])
        for name, values in measures.items()
        if name in ("length", "pitch", "pitch range", "loudness")
    }
