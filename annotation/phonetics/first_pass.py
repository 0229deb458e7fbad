"""The first pass of alignment: the best path of the acoustic model through a pronunciation.

Words become a chain of states, with a pause that may be skipped before and after each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.phonetics import acoustic_model
from annotation.phonetics.acoustic_model import SILENCE, STATES, Floats, Ints
from annotation.phonetics.english_phones import stand_ins
from annotation.phonetics.features import model_features
from annotation.phonetics.pronunciation import Pronounced
from annotation.phonetics.search import best_path

PAUSE = -1

_PAUSE_STATES, _PAUSE_STAY = 5, 0.9
_PAUSE_COST, _PAUSE_COST_AT_PUNCTUATION = 8.0, 2.0
# A pause may hold speech that is not in the text, at this cost a frame.
_STRAY_SPEECH_COST = 6.0


@dataclass(frozen=True)
class Path:
    """The states that the path visits."""

    phones: Ints
    """Each state's phone, counted through all the words, or PAUSE."""
    starts: Ints
    """Each state's first frame, and lastly the number of frames."""
    scores: Floats
    """By state and frame: the log-likelihood, less that of the frame's best-fitting sound."""
    stay: Floats

    @property
    def frame_phones(self) -> Ints:
        return np.repeat(self.phones, np.diff(self.starts))

    @property
    def frame_fits(self) -> Floats:
        states = np.repeat(np.arange(len(self.phones)), np.diff(self.starts))
        return self.scores[states, np.arange(len(states))]

    @property
    def stray_frames(self) -> Ints:
        """The frames of pauses that sound like speech."""
        stray = (self.frame_phones == PAUSE) & (self.frame_fits <= -_STRAY_SPEECH_COST)
        return np.flatnonzero(stray)


@dataclass(frozen=True)
class _State:
    phone: int
    senones: tuple[int, ...]
    """The best of these counts in each frame. A pause has none."""
    stay: float


def frames_needed(words: Sequence[Pronounced]) -> int:
    return STATES * sum(len(stand_ins(sound.label)) for word in words for sound in word.sounds)


def find_path(samples: Floats, words: Sequence[Pronounced], open_end: bool = False) -> Path:
    """With `open_end`, the samples may stop before the words do."""
    states, optional = _chain(words)
    scores = _score(states, model_features(samples))
    stay = np.array([state.stay for state in states], np.float32)
    starts = best_path(scores, stay, optional, open_end)
    visited = np.flatnonzero(np.diff(starts))
    phones = np.array([state.phone for state in states])
    return Path(
        phones[visited], np.append(starts[visited], starts[-1]), scores[visited], stay[visited]
    )


def _chain(words: Sequence[Pronounced]) -> tuple[list[_State], dict[int, tuple[int, float]]]:
    pause = [_State(PAUSE, (), _PAUSE_STAY)] * _PAUSE_STATES
    states = list(pause)
    optional = {0: (len(states), 0.0)}
    phones = 0
    for number, word in enumerate(words):
        last = number == len(words) - 1
        before = stand_ins(words[number - 1].sounds[-1].label)[-1][0] if number else SILENCE
        after = SILENCE if last else stand_ins(words[number + 1].sounds[0].label)[0][0]
        states += _word_states(word, phones, before, after)
        phones += len(word.sounds)
        cost = 0.0 if last else _PAUSE_COST_AT_PUNCTUATION if word.boundary else _PAUSE_COST
        optional[len(states)] = (len(states) + len(pause), cost)
        states += pause
    return states, optional


def _word_states(word: Pronounced, first_phone: int, before: str, after: str) -> Iterator[_State]:
    """A word's edges fit both their neighbours and a pause, as either may come.

    Every phone also fits its model without context, which is kinder to accented speech.
    """
    model = acoustic_model.load()
    parts = [
        (phone, alternatives)
        for phone, sound in enumerate(word.sounds, first_phone)
        for alternatives in stand_ins(sound.label)
    ]
    contexts = [{before, SILENCE}, *({names[0]} for _, names in parts), {after, SILENCE}]
    for index, (phone, names) in enumerate(parts):
        place = model.place(first=index == 0, last=index == len(parts) - 1)
        options = [model.plain_senones(name) for name in names] + [
            model.senones(name, left, right, place)
            for name in names
            for left in contexts[index]
            for right in contexts[index + 2]
        ]
        stays = model.stay[model.phones[names[0]]]
        for senones, stay in zip(zip(*options, strict=True), stays, strict=True):
            yield _State(phone, tuple(sorted(set(senones))), stay)


def _score(states: Sequence[_State], features: Floats) -> Floats:
    model = acoustic_model.load()
    senones = np.union1d(model.context_free, [s for state in states for s in state.senones])
    scores = model.score(features, senones)
    scores -= scores[model.context_free].max(axis=0)
    quiet = scores[model.plain_senones(SILENCE)].max(axis=0)
    noise = scores[model.plain_senones(acoustic_model.NOISE)].max(axis=0) - 1
    pause = np.maximum(np.maximum(quiet, noise), -_STRAY_SPEECH_COST)
    return np.array(
        [
            scores[np.searchsorted(senones, state.senones)].max(axis=0) if state.senones else pause
            for state in states
        ]
    )
