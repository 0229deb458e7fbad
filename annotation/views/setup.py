"""The experimenter's pages: annotators and their progress, tiers, pre-fills and files."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotation.domain import schemes
from annotation.domain.annotators import add_annotator, annotator_link, with_progress
from annotation.domain.assignment import assign
from annotation.domain.exporting import export_layers
from annotation.domain.importing import Options, import_annotations
from annotation.domain.layers import study_layers, submitted_layers
from annotation.domain.prefills import annotatable_stimuli, prefill_progress, troubled_prefills
from annotation.forms import setup as forms
from experiments.domain.answers import storable
from experiments.errors import InputError
from experiments.models import Study
from experiments.views.access import study_view
from experiments.views.downloads import download
from experiments.views.forms import accepted, status_of

PAGE_SIZE = 100


def _progress(study: Study) -> dict[str, object]:
    return {
        "study": study,
        "annotators": with_progress(study),
        "assigned": study_layers(study).count(),
        "submitted": submitted_layers(study).count(),
        "prefills": prefill_progress(study),
    }


@study_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    form = forms.AssignmentForm(study, request.POST or None)

    def share_out(values: dict[str, Any]) -> None:
        count = assign(study, **values)
        done = f"Made {count:,} new assignment{pluralize(count)}."
        messages.success(request, done if count else "They already have all that you ask for.")

    if accepted(form, share_out):
        return redirect("annotation", study.id)
    links = [(each, annotator_link(each, request)) for each in study.annotators.all()]
    context = {**_progress(study), "form": form, "links": [pair for pair in links if pair[1]]}
    return render(request, "annotation/overview.html", context, status=status_of(form))


@study_view
def progress(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "annotation/_progress.html", _progress(study))


@study_view
@require_POST
def new_annotator(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        annotator = add_annotator(study, storable(request.POST.get("name", "")))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"Added {annotator}. Assign recordings, then send the link.")
    return redirect("annotation", study.id)


@study_view
def tiers(request: HttpRequest, study: Study) -> HttpResponse:
    scheme = schemes.scheme_of(study)
    settings = {"start": scheme.start, "instructions": scheme.instructions}
    form = forms.SchemeForm(request.POST or None, initial=settings)
    rules = schemes.tier_rules(study)
    rows = forms.TierFormSet(request.POST or None, initial=forms.tier_rows(rules))
    if form.is_valid() and rows.is_valid():
        try:
            with transaction.atomic():
                schemes.set_tier_rules(study, forms.rules_from([row.cleaned_data for row in rows]))
                schemes.set_up(study, **form.cleaned_data)
        except InputError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, "Saved.")
            return redirect("annotation-tiers", study.id)
    context = {"study": study, "form": form, "rows": rows, "rules": rules}
    return render(request, "annotation/tiers.html", context)


@study_view
def prefills(request: HttpRequest, study: Study) -> HttpResponse:
    """The recordings whose alignment needs a look, or with `?all` every recording."""
    everything = "all" in request.GET
    rows = annotatable_stimuli(study).order_by("code") if everything else troubled_prefills(study)
    context = {
        "study": study,
        "prefills": prefill_progress(study),
        "everything": everything,
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "annotation/prefills.html", context)


@study_view
def files(request: HttpRequest, study: Study) -> HttpResponse:
    form = forms.ImportForm(request.POST or None, request.FILES or None)
    problems = []
    if form.is_valid():
        uploads = form.cleaned_data.pop("uploads")
        try:
            count = import_annotations(study, uploads, Options(**form.cleaned_data), request.user)
        except InputError as error:
            problems = str(error).splitlines()
        else:
            done = f"Imported the annotation of {count:,} recording{pluralize(count)}."
            messages.success(request, done)
            return redirect("annotation", study.id)
    context = {**_progress(study), "form": form, "problems": problems, "export": forms.ExportForm()}
    return render(request, "annotation/files.html", context, status=400 if problems else 200)


@study_view
def export(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = forms.ExportForm(request.GET)
    if not form.is_valid():
        raise InputError("Choose a format to export.")
    return download(*export_layers(study, actor=request.user, **form.cleaned_data))
