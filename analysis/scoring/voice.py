"""Find the speech in a recording, or say why there is none to score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from analysis.scoring.whisper.mel import log_mel
from annotation.phonetics.intensity import measure_intensity
from annotation.phonetics.pitch import track_pitch
from experiments.errors import InputError

RATE = 16_000
STEP = 0.01
LONGEST = 20 * 60
MARGIN = 0.5
"""Seconds kept before the speech and after it."""
LEVEL = 80.0
"""The loudness in dB to which the louder sounds of every recording are brought."""


class UnscorableError(InputError):
    """This recording gets a reason and no score. Others are not affected."""


@dataclass(frozen=True)
class Voice:
    """Speech at a standard level, without the silence around it, and its contours."""

    samples: NDArray[np.float32]
    start: float
    """Where the samples begin in the recording. All times are the recording's, in seconds."""
    times: NDArray[np.float64]
    semitones: NDArray[np.float64]
    """From the median pitch, and interpolated where unvoiced."""
    voiced: NDArray[np.bool_]
    """False throughout in whispered speech."""
    loud: NDArray[np.bool_]
    periodicity: NDArray[np.float64]
    decibels: NDArray[np.float64]
    """From the level of the louder sounds."""


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The stretches where `flags` holds, as rows of first index and one past the last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def find_voice(samples: NDArray[np.float32]) -> Voice:
    """Analyse mono samples at RATE. Raises UnscorableError for silence, noise and tones."""
    check_samples(samples)
    pitch, intensity = track_pitch(samples, RATE), measure_intensity(samples, RATE)
    decibels = np.interp(pitch.times, intensity.times, intensity.decibels)
    semitones = 12 * np.log2(pitch.hertz)
    steady = steady_voicing(semitones, pitch.strength)
    loud = stand_out(decibels, steady)
    vowels = loud & steady
    if vowels.sum() * STEP < 0.08:
        check_articulation(samples, pitch.times[loud])
    elif np.percentile(np.abs(np.diff(semitones, prepend=0)[vowels]), 60) < 0.02:
        raise UnscorableError("The sound is a hum or tones, not speech.")

    level = float(np.percentile(decibels[loud], 75))
    first, last = pitch.times[loud][[0, -1]]
    start, end = max(int((first - MARGIN) * RATE), 0), int((last + MARGIN) * RATE)
    kept = (pitch.times >= first - MARGIN) & (pitch.times <= last + MARGIN)
    contour, voiced = melody(semitones[kept], vowels[kept])
    return Voice(
        samples=samples[start:end] * np.float32(10 ** ((LEVEL - level) / 20)),
        start=start / RATE,
        times=pitch.times[kept],
        semitones=contour,
        voiced=voiced,
        loud=loud[kept],
        periodicity=pitch.strength[kept],
        decibels=(decibels[kept] - level).clip(min=-50),
    )


def check_samples(samples: NDArray[np.float32]) -> None:
    if len(samples) < 0.2 * RATE:
        raise UnscorableError("The recording is shorter than 0.2 s.")
    if len(samples) > LONGEST * RATE:
        raise UnscorableError(f"The recording is longer than {LONGEST // 60} minutes. Cut it up.")
    if not np.isfinite(samples).all():
        raise UnscorableError("Some samples are not numbers. Export the recording again.")
    if np.ptp(samples) < 5e-4:
        raise UnscorableError("The recording is silent.")


def steady_voicing(
    semitones: NDArray[np.float64], strength: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Frames in 50 ms or more of smooth, clear pitch. Noise is periodic only by fits and starts."""
    smooth = np.abs(np.diff(semitones, prepend=np.nan)) < 1.5
    steady = np.zeros(len(semitones), bool)
    for start, end in runs(smooth):
        steady[start:end] = end - start >= 5 and np.median(strength[start:end]) > 0.6
    return steady


def stand_out(decibels: NDArray[np.float64], steady: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Frames that rise above the background for longer than a click does."""
    sustained = median_filter(decibels, 9)
    background, peak = np.percentile(sustained, 2), sustained.max()
    if peak - background < 3:
        raise UnscorableError("The sound is a steady noise or tone, not speech.")
    # A bang far louder than the vowels must not make the speech count as background.
    vowel_peak = sustained[steady].max(initial=0)
    if vowel_peak > background + 15:
        peak = min(peak, vowel_peak + 6)
    audible = sustained > max(peak - 25, min(background + 10, peak - 3))
    return np.asarray(audible & (sustained <= peak))


def check_articulation(samples: NDArray[np.float32], loud_times: NDArray[np.float64]) -> None:
    """Whispered or hoarse speech has no pitch, but unlike noise it keeps changing its colour."""
    power = 10 ** (4 * log_mel(samples, 40) - 4)
    bands = uniform_filter1d(power.reshape(5, 8, -1).mean(axis=1), 8)
    levels = 10 * np.log10(bands[:, (loud_times / STEP).astype(int)].clip(min=1e-12))
    colour = levels - levels.mean(axis=0)
    change = np.median(np.abs(colour - np.median(colour, axis=1, keepdims=True)))
    if change < 1.5 or len(loud_times) * STEP < 0.3:
        raise UnscorableError("No speech was found, only noise.")


def melody(
    semitones: NDArray[np.float64], vowels: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The contour around its median, without gaps, and the frames where it was measured."""
    if not vowels.any():
        return np.zeros(len(vowels)), vowels
    centred = semitones - np.median(semitones[vowels])
    # Further than this from the median, it is an octave error or a fricative.
    voiced = np.abs(centred) <= max(9, np.percentile(np.abs(centred[vowels]), 80))
    return np.interp(np.arange(len(voiced)), np.flatnonzero(voiced), centred[voiced]), voiced
