"""Addresses for annotators, for setting their work up, and for the editor."""

from django.urls import URLPattern, URLResolver, include, path

from annotation.api import layers
from annotation.api import setup as endpoints
from annotation.views import annotating, inspecting, setup

_pages = [
    path("", setup.overview, name="annotation"),
    path("progress/", setup.progress, name="annotation-progress"),
    path("tiers/", setup.tiers, name="annotation-tiers"),
    path("files/", setup.files, name="annotation-files"),
    path("export/", setup.export, name="annotation-export"),
    path("annotators/", setup.new_annotator, name="new-annotator"),
    path("annotators/<int:annotator_id>/", inspecting.annotator, name="annotator"),
    path("layers/<int:layer_id>/", inspecting.layer, name="layer"),
    path("prefills/", setup.prefills, name="prefills"),
    path("prefills/<int:stimulus_id>/", inspecting.prefill, name="prefill"),
]

_layer = [
    path("", layers.LayerDetail.as_view(), name="api-layer"),
    path("revisions/", layers.Revisions.as_view(), name="api-revisions"),
    path("revisions/<slug:key>/", layers.RevisionDetail.as_view(), name="api-revision"),
    path("submission/", layers.Submission.as_view(), name="api-submission"),
    path("audio/", layers.LayerSound.as_view(), name="api-layer-audio"),
    path("pitch/<int:part>/", layers.LayerPitch.as_view(), name="api-layer-pitch"),
]

_prefill = [
    path("", layers.PrefillDetail.as_view(), name="api-prefill"),
    path("audio/", layers.PrefillSound.as_view(), name="api-prefill-audio"),
    path("pitch/<int:part>/", layers.PrefillPitch.as_view(), name="api-prefill-pitch"),
]

_endpoints: list[URLPattern | URLResolver] = [
    path("scheme/", endpoints.SchemeDetail.as_view(), name="api-scheme"),
    path("annotators/", endpoints.AnnotatorList.as_view(), name="api-annotators"),
    path(
        "annotators/<int:annotator_id>/", endpoints.AnnotatorDetail.as_view(), name="api-annotator"
    ),
    path("assignments/", endpoints.Assignments.as_view(), name="api-assignments"),
    path("annotation-files/", endpoints.AnnotationFiles.as_view(), name="api-annotation-files"),
    path("layers/", endpoints.LayerList.as_view(), name="api-layers"),
    path("layers/<int:layer_id>/", include(_layer)),
    path("prefills/<int:stimulus_id>/", include(_prefill)),
]

urlpatterns = [
    path("annotate/<token>/", annotating.follow_link, name="annotator-link"),
    path("annotating/<int:study_id>/", annotating.queue, name="annotator-queue"),
    path("annotating/<int:study_id>/<int:layer_id>/", annotating.edit, name="annotator-layer"),
    path("annotating/<int:study_id>/leave/", annotating.leave, name="annotator-leave"),
    path("studies/<int:study_id>/annotation/", include(_pages)),
    path("api/studies/<int:study_id>/", include(_endpoints)),
]
