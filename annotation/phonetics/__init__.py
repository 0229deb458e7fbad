"""Pronunciation, forced alignment and acoustic measures. Nothing here needs Django."""

ALIGNER_VERSION = 1
"""Raise it when the same recording and text would align differently; stored results are redone."""
