"""Pronunciation, forced alignment and acoustic measures. Nothing here needs Django."""
