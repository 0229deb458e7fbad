from django.urls import path

from annotation.api.pronunciations import PronunciationDetail, PronunciationList
from annotation.views import pronunciations

PAGE = "studies/<int:study_id>/annotation/pronunciations/"
API = "api/studies/<int:study_id>/pronunciations/"

urlpatterns = [
    path(PAGE, pronunciations.pronunciations, name="pronunciations"),
    path(
        f"{PAGE}<int:pronunciation_id>/remove/", pronunciations.remove, name="remove-pronunciation"
    ),
    path(API, PronunciationList.as_view(), name="api-pronunciations"),
    path(f"{API}<int:pk>/", PronunciationDetail.as_view(), name="api-pronunciation"),
]
