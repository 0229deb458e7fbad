"""Results derived from ratings and annotations."""

from analysis.models import labels, scorers, snapshots

__all__ = ["labels", "scorers", "snapshots"]
