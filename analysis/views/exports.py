"""The export page and its downloads."""

from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
)
from django.shortcuts import render
from django.utils.text import slugify

from analysis.domain.exports import files
from experiments.domain.audit import Actor, record
from experiments.domain.ratings import rated_trials, real_raters
from experiments.models import Study
from experiments.views.access import study_view
from experiments.views.downloads import download

FILE_NAMES = [*(f"{name}.csv" for name in files.TABLES), "all.zip", "all.xlsx"]


@study_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    raters = real_raters(study)
    context = {
        "study": study,
        "tables": files.TABLES.items(),
        "trials": rated_trials(raters).count(),
        "raters": raters.filter(done__gt=0).count(),
        "simulated": raters.filter(group__simulated=True).exists(),
        "fits_workbook": files.fits_workbook(study),
        "workbook_limit": files.MAX_WORKBOOK_ANSWERS,
    }
    return render(request, "exports/overview.html", context)


@study_view
def export_file(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    return file_response(study, name, request.user)


def file_response(study: Study, name: str, actor: Actor) -> HttpResponseBase:
    if name not in FILE_NAMES:
        raise Http404(f"The files are {', '.join(FILE_NAMES)}.")
    saved_as = f"{slugify(study.name, allow_unicode=True) or 'study'}-{name}"
    response: HttpResponseBase
    if name == "all.xlsx":
        response = FileResponse(files.workbook(study), as_attachment=True, filename=saved_as)
        response["Cache-Control"] = "no-store"
    elif name == "all.zip":
        response = download(saved_as, files.zip_bytes(study))
    else:
        sheet = files.sheet_makers(study)[name.removesuffix(".csv")]()
        response = download(saved_as, files.csv_bytes(sheet))
    record(study, actor, "exported", name)
    return response
