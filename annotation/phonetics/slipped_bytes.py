"""Hearing through 16-bit audio that has lost or gained a byte.

Copying a recording as text adds or drops bytes at what look like line ends. From each such place
to the next, samples are read from the wrong pairs of bytes and sound like loud noise. The speech
is still there, one byte along. NLTK's sample of TIMIT is a well-known case.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from annotation.phonetics.acoustic_model import Floats

_SPAN = 64
# Uniform noise at full scale moves by 2/3 from sample to sample, on average.
_NOISE = 0.55
_SMOOTHER = 4


def restore(samples: Floats) -> Floats | None:
    """The samples with slipped stretches put right, or None if there are none."""
    roughness = _roughness(samples)
    if roughness.max() < _NOISE:
        return None
    pairs = np.clip(np.round(samples * 32768), -32768, 32767).astype("<i2").view(np.uint8)
    if not pairs[::2].any():
        return None  # 8-bit audio is smoother one byte along too, by being quieter.
    shifted = np.divide(np.append(pairs[1:], np.uint8(0)).view("<i2"), 32768, dtype=np.float32)
    shifted_roughness = _roughness(shifted)
    # So is a clipped stretch, whose samples all have the same two pairs of bytes.
    clipped = uniform_filter1d((np.abs(samples) > 0.99).astype(np.float32), _SPAN) > 0.2
    slipped = (roughness > _NOISE) & (_SMOOTHER * shifted_roughness < roughness) & ~clipped
    if slipped.sum() < 4 * _SPAN:
        return None
    restored = np.where(shifted_roughness < roughness, shifted, samples)
    # Around each slip neither reading is right, and a click would be heard as a plosive.
    slips = np.diff(shifted_roughness < roughness, prepend=False)
    restored[uniform_filter1d(slips.astype(np.float32), _SPAN) > 0.5 / _SPAN] = 0
    return restored


def _roughness(samples: Floats) -> Floats:
    return uniform_filter1d(np.abs(np.diff(samples, prepend=samples[0])), _SPAN)
