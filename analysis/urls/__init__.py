"""Addresses, a module per feature."""

from analysis.urls import agreement, exports, scoring, transcription

urlpatterns = [
    *agreement.urlpatterns,
    *exports.urlpatterns,
    *scoring.urlpatterns,
    *transcription.urlpatterns,
]
