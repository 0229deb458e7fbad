"""The files that the results offer. Each is made when asked for, and the study logs it."""

import io
from typing import IO

from experiments.domain.audit import Actor, record
from experiments.models import Study
from experiments.tables import Sheet, csv_chunks

NAMES = ("publication.zip", "pseudonyms.csv", "scores.csv")


def result_file(study: Study, name: str, actor: Actor) -> IO[bytes]:
    """`name` is one of NAMES."""
    from analysis.agreement import analyse
    from analysis.domain.publication.bundle import publication_zip
    from analysis.domain.publication.pseudonyms import pseudonyms
    from analysis.domain.study_analysis import labelled_ratings, study_options
    from analysis.report.records import score_sheet

    if name == "publication.zip":
        file = publication_zip(study)
    elif name == "pseudonyms.csv":
        file = _csv(Sheet(name, ["column", "pseudonym", "id"], pseudonyms(study).key()))
    else:
        ratings = labelled_ratings(study).query("not excluded")
        file = _csv(score_sheet(analyse(ratings, study_options(study, ratings))))
    record(study, actor, "exported", name)
    return file


def _csv(sheet: Sheet) -> IO[bytes]:
    return io.BytesIO("".join(csv_chunks(sheet.header, sheet.rows)).encode())
