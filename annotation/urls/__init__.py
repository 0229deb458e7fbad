"""Addresses, a module per feature."""

from annotation.urls import editor, prefill

urlpatterns = [
    *editor.urlpatterns,
    *prefill.urlpatterns,
]
