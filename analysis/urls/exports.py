"""Addresses at which data leave a study: the export, and a speaker's own scores."""

from django.urls import path

from analysis.api.exports import ExportFile
from analysis.views import exports, speaker_scores

urlpatterns = [
    path("studies/<int:study_id>/export/", exports.overview, name="export"),
    path("studies/<int:study_id>/export/<name>", exports.export_file, name="export-file"),
    path("api/studies/<int:study_id>/export/<name>", ExportFile.as_view(), name="api-export-file"),
    path("record/<token>/scores/", speaker_scores.scores, name="speaker-scores"),
]
