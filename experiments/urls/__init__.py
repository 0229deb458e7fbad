"""Addresses, a module per feature."""

from experiments.urls import accounts, importing, rating, recording, studies

urlpatterns = [
    *rating.urlpatterns,  # first, since most requests are raters'
    *accounts.urlpatterns,
    *importing.urlpatterns,
    *recording.urlpatterns,
    *studies.urlpatterns,
]
