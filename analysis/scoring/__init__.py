"""Automatic scorers: features of recordings, models fitted to ratings, and their evaluation."""
