from django.urls import path

from analysis.api.exports import ExportFile
from analysis.views import exports

urlpatterns = [
    path("studies/<int:study_id>/export/", exports.overview, name="export"),
    path("studies/<int:study_id>/export/<name>", exports.download, name="export-file"),
    path("api/studies/<int:study_id>/export/<name>", ExportFile.as_view(), name="api-export-file"),
]
