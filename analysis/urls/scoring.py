"""Addresses for the automatic scorer."""

from django.urls import include, path

from analysis.api import scoring as api
from analysis.views import automatic_scores, scorer

_pages = [
    path("", scorer.overview, name="scorer"),
    path("settings/", scorer.settings, name="scorer-settings"),
    path("versions/", scorer.version_list, name="scorer-versions"),
    path("versions/unpin/", scorer.pin, name="unpin-scorer"),
    path("versions/<int:number>/", scorer.version_page, name="scorer-version"),
    path("versions/<int:number>/pin/", scorer.pin, name="pin-scorer"),
    path("versions/<int:number>/model/", scorer.download, name="scorer-file"),
    path("recordings/", automatic_scores.own_recordings, name="automatic-scores"),
    path("uploads/", automatic_scores.upload, name="scoring"),
    path("uploads/<int:batch_id>/", automatic_scores.batch_page, name="scoring-batch"),
    path("uploads/<int:batch_id>/delete/", automatic_scores.delete_batch, name="delete-batch"),
]

_endpoints = [
    path("", api.ScorerDetail.as_view(), name="api-scorer"),
    path("versions/", api.ScorerVersionList.as_view(), name="api-scorer-versions"),
    path("versions/<int:number>/", api.ScorerVersionDetail.as_view(), name="api-scorer-version"),
    path("versions/<int:number>/model/", api.ScorerFile.as_view(), name="api-scorer-file"),
    path("scores/", api.AutomaticScoreList.as_view(), name="api-automatic-scores"),
    path("uploads/", api.ScoringBatchList.as_view(), name="api-scoring-batches"),
    path("uploads/<int:batch_id>/", api.ScoringBatchDetail.as_view(), name="api-scoring-batch"),
]

urlpatterns = [
    path("studies/<int:study_id>/scorer/", include(_pages)),
    path("api/studies/<int:study_id>/scorer/", include(_endpoints)),
]
