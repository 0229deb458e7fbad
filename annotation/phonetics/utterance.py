"""Words, syllables and phones with their times in seconds, as the aligner finds them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phone:
    label: str
    """IPA, without stress marks."""
    start: float
    end: float
    nucleus: bool
    """A vowel or a syllabic consonant."""
    fit: float = 0.0
    """Log-likelihood per frame against the best-fitting sound: about 0 is good, -5 is poor."""


@dataclass(frozen=True)
class Syllable:
    phones: tuple[Phone, ...]
    stress: int
    """0 for none, 1 for primary, 2 for secondary."""
    accent: str = ""
    """PA, SA or empty."""

    @property
    def start(self) -> float:
        return self.phones[0].start

    @property
    def end(self) -> float:
        return self.phones[-1].end

    @property
    def nucleus(self) -> Phone:
        """The vowel, or the first phone of a word that has none."""
        return next((phone for phone in self.phones if phone.nucleus), self.phones[0])

    @property
    def label(self) -> str:
        return ("", "ˈ", "ˌ")[self.stress] + "".join(phone.label for phone in self.phones)


@dataclass(frozen=True)
class Word:
    label: str
    """As the text spells it, without the punctuation around it."""
    syllables: tuple[Syllable, ...]
    boundary: str = ""
    """B3 or B2 if a phrase ends with this word, else empty."""

    @property
    def start(self) -> float:
        return self.syllables[0].start

    @property
    def end(self) -> float:
        return self.syllables[-1].end

    @property
    def phones(self) -> tuple[Phone, ...]:
        return tuple(phone for syllable in self.syllables for phone in syllable.phones)
