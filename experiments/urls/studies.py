from django.urls import path

from experiments.views import studies

urlpatterns = [
    path("", studies.home, name="home"),
    path("studies/new/", studies.new_study, name="new-study"),
    path("studies/<int:study_id>/", studies.overview, name="study"),
    path("studies/<int:study_id>/status/", studies.change_status, name="study-status"),
    path("studies/<int:study_id>/retry/", studies.retry_jobs, name="retry-jobs"),
]
