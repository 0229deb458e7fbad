"""Signs that a recording does not say its text."""

from collections.abc import Sequence

from annotation.phonetics.utterance import Word, mean_fit


def find_doubt(words: Sequence[Word], stray: Sequence[float], damaged: bool) -> str:
    """A sentence for the user, or nothing. `stray` has the times of speech in the pauses."""
    if damaged:
        return "The file is damaged: stretches of it play as loud noise. Get a fresh copy."
    if mean_fit(words) < -3.5:
        return "The recording does not sound like its text."
    if len(stray) > 50:
        return f"There seems to be speech that is not in the text, at {stray[0]:.1f} s."
    return ""
