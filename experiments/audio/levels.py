"""How loud a recording is, and whether it is silent or clipped."""

import math
from dataclasses import dataclass

import numpy as np

from experiments.audio.sound import Sound

TARGET_LUFS = -26.0
# Leaves room for the peaks between samples, which the browser's resampling brings out.
CEILING_DB = -1.0
SILENCE = 10 ** (-60 / 20)
# Just below the largest positive value of 8-bit and of µ-law audio.
FULL_SCALE = 0.98
CLIPPED_SHARE = 1e-4
GATING_BLOCK_SECONDS = 0.4
ABSOLUTE_GATE = 10 ** (-70 / 10)
RELATIVE_GATE = 10 ** (-10 / 10)


@dataclass(frozen=True)
class Levels:
    """`peak` is linear with full scale at 1; `loudness` is in LUFS, and None for silence."""

    peak: float
    loudness: float | None
    clipped_share: float

    @property
    def silent(self) -> bool:
        return self.loudness is None

    @property
    def clipped(self) -> bool:
        return self.clipped_share > CLIPPED_SHARE

    @property
    def shortfall_db(self) -> float:
        """How far below the target its peaks keep the recording."""
        if self.loudness is None:
            return 0.0
        return TARGET_LUFS - self.loudness - matching_gain(self.loudness, self.peak)


def matching_gain(loudness: float, peak: float) -> float:
    """In dB: up or down to the target, but never into clipping."""
    return min(TARGET_LUFS - loudness, CEILING_DB - 20 * math.log10(peak))


def measure_levels(sound: Sound) -> Levels:
    """Measure a mono or stereo sound."""
    peak = sound.peak
    swing = max(float(channel.max() / 2 - channel.min() / 2) for channel in sound.samples.T)
    return Levels(
        peak=peak,
        loudness=_loudness(sound, swing) if swing >= SILENCE else None,
        clipped_share=_clipped_share(sound) if peak >= FULL_SCALE else 0.0,
    )


def _loudness(sound: Sound, swing: float) -> float | None:
    """ITU-R BS.1770 loudness per channel, since a mono file is played to both ears too."""
    import pyloudnorm

    meter, blocks = pyloudnorm.Meter(sound.rate), []
    for piece in sound.pieces():
        repeats = math.ceil((GATING_BLOCK_SECONDS * sound.rate + 1) / len(piece))
        # Measured at full scale, so that the standard's absolute gate spares quiet recordings.
        meter.integrated_loudness(np.tile((piece - piece.mean(axis=0)) / swing, (repeats, 1)))
        blocks += meter.blockwise_loudness
    power = 10 ** (np.array(blocks) / 10)
    power = power[power > ABSOLUTE_GATE]
    if not power.size:
        return None
    gated = power[power > RELATIVE_GATE * power.mean()].mean()
    return 10 * math.log10(gated / sound.channels) + 20 * math.log10(swing)


def _clipped_share(sound: Sound) -> float:
    """Samples in flat runs at full scale, or beyond it, where lossy coding puts such runs."""
    count = 0
    for size in map(np.abs, sound.pieces()):
        middle = size[1:-1]
        flat = (middle >= FULL_SCALE) & (middle == size[:-2]) & (middle == size[2:])
        count += int(np.count_nonzero(flat | (middle > 1)))
    return count / sound.samples.size
