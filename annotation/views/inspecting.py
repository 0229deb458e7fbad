"""The experimenter's view of one annotator, one layer and one pre-fill."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from annotation.domain import layers
from annotation.domain.annotators import annotator_link, delete_annotator, with_progress
from annotation.domain.assignment import take_back
from annotation.domain.prefills import annotatable_stimuli
from annotation.domain.schemes import scheme_of
from annotation.models import Annotator
from experiments.domain.audit import record
from experiments.models import Study
from experiments.views.access import study_view

PAGE_SIZE = 100


@study_view
def annotator(request: HttpRequest, study: Study, annotator_id: int) -> HttpResponse:
    found = get_object_or_404(with_progress(study), id=annotator_id)
    if request.method == "POST":
        return _act_on(request, found)
    context = {
        "study": study,
        "annotator": found,
        "link": annotator_link(found, request),
        "page": Paginator(layers.queue_of(found), PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "annotation/annotator.html", context)


def _act_on(request: HttpRequest, annotator: Annotator) -> HttpResponse:
    match request.POST.get("action"):
        case "delete":
            delete_annotator(annotator, request.user)
            messages.success(request, f"Deleted {annotator}.")
            return redirect("annotation", annotator.study_id)
        case "new-link":
            annotator.revoke_link()
            record(annotator.study, request.user, "replaced an annotator's link", annotator.name)
            messages.success(request, "The old link no longer works. Send the new one.")
        case "take-back":
            count = take_back(annotator)
            messages.success(request, f"Took back {count:,} recording{pluralize(count)}.")
    return redirect("annotator", annotator.study_id, annotator.id)


@study_view
def layer(request: HttpRequest, study: Study, layer_id: int) -> HttpResponse:
    found = get_object_or_404(layers.study_layers(study).exclude(head=""), id=layer_id)
    context = {"study": study, "layer": found, "stimulus": found.stimulus, "owner": found.annotator}
    return render(request, "annotation/inspect.html", context)


@study_view
def prefill(request: HttpRequest, study: Study, stimulus_id: int) -> HttpResponse:
    stimulus = get_object_or_404(annotatable_stimuli(study), id=stimulus_id)
    context = {
        "study": study,
        "stimulus": stimulus,
        "owner": "pre-fill",
        # The editor takes its text and its warning from a layer.
        "layer": {
            "stimulus": stimulus,
            "prefill": layers.offered_prefill(stimulus, scheme_of(study)),
        },
        "layer_url": reverse("api-prefill", args=[study.id, stimulus.id]),
    }
    return render(request, "annotation/inspect.html", context)
