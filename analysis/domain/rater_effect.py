"""What one rater does to their group's figures."""

from analysis.agreement import analyse
from analysis.domain.study_analysis import labelled_ratings, study_options
from analysis.report.blocks import Table
from analysis.report.exclusions import effect_table
from experiments.models import Rater


def rater_effect(rater: Rater) -> Table:
    """Other exclusions stay as they are."""
    everyone = labelled_ratings(rater.study)
    group = everyone[everyone["group"] == str(rater.group)]
    counted = group[~group["excluded"] | (group["rater_id"] == rater.id)]
    rest = counted[counted["rater_id"] != rater.id]
    options = study_options(rater.study, rest)
    caption = f"With {rater.code} → without"
    return effect_table(analyse(counted, options), analyse(rest, options), caption)
