"""Addresses, a module per feature."""

from experiments.urls import accounts, importing, rating, recording, studies

urlpatterns = [
    *accounts.urlpatterns,
    *importing.urlpatterns,
    *rating.urlpatterns,
    *recording.urlpatterns,
    *studies.urlpatterns,
]
