"""The copy of a recording that browsers play: 16-bit FLAC with no metadata."""

import io
import math
from dataclasses import dataclass

import numpy as np
import soundfile

from experiments.audio.levels import TARGET_LUFS, Levels, measure_levels
from experiments.audio.sound import Sound

PLAYBACK_TYPE = "audio/flac"
RATES = (8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
# Leaves room for the peaks between samples, which the browser's resampling brings out.
CEILING_DB = -1.0
SMALLEST_STEP = 2**-15


@dataclass(frozen=True)
class Playback:
    """An encoded copy. `levels` are those before the gain."""

    data: bytes
    rate: int
    frames: int
    channels: int
    levels: Levels
    gain_db: float

    @property
    def duration(self) -> float:
        return self.frames / self.rate


def prepare_playback(sound: Sound, match_loudness: bool = True) -> Playback:
    """Bring a sound to a common rate, to at most two channels and, if asked, to the target."""
    if sound.channels > 2:
        sound = Sound(sound.mono()[:, None], sound.rate)
    levels = measure_levels(sound)
    sound = sound.resampled(next((rate for rate in RATES if rate >= sound.rate), RATES[-1]))
    peak = float(np.abs(sound.samples).max(initial=SMALLEST_STEP))
    headroom_db = -20 * math.log10(peak)
    if match_loudness and levels.loudness is not None:
        gain_db = min(TARGET_LUFS - levels.loudness, headroom_db + CEILING_DB)
    else:
        gain_db = min(0.0, headroom_db)
    data = encode_flac(Sound(sound.samples * np.float32(10 ** (gain_db / 20)), sound.rate))
    return Playback(data, sound.rate, sound.frames, sound.channels, levels, gain_db)


def encode_flac(sound: Sound) -> bytes:
    """Samples that came from a 16-bit file keep their exact values."""
    whole = np.clip(np.rint(sound.samples / SMALLEST_STEP), -32768, 32767).astype(np.int16)
    buffer = io.BytesIO()
    soundfile.write(buffer, whole, sound.rate, format="FLAC", subtype="PCM_16")
    return buffer.getvalue()
