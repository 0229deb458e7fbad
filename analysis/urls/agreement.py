"""Addresses of the dashboard, the raters' pages and the planner."""

from django.urls import include, path

from analysis.api import agreement as api
from analysis.views import dashboard, planner, raters

pages = [
    path("results/", dashboard.dashboard, name="dashboard"),
    path("results/status/", dashboard.status, name="dashboard-status"),
    path("results/figures/", dashboard.figures, name="dashboard-figures"),
    path("results/files/<name>", dashboard.download, name="result-file"),
    path("raters/", raters.raters, name="raters"),
    path("raters/effect/", raters.effect, name="exclusions-effect"),
    path("raters/<int:rater_id>/", raters.rater, name="rater-review"),
    path("raters/<int:rater_id>/exclusion/", raters.exclusion, name="exclusion"),
    path("planner/", planner.study_planner, name="study-planner"),
]
endpoints = [
    path("agreement/", api.Agreement.as_view(), name="api-agreement"),
    path("progress/", api.Progress.as_view(), name="api-progress"),
    path("raters/", api.Raters.as_view(), name="api-raters"),
    path("raters/<int:rater_id>/exclusion/", api.RaterExclusion.as_view(), name="api-exclusion"),
    path("plan/", api.MeasuredPlan.as_view(), name="api-study-plan"),
    path("results/<name>", api.ResultFile.as_view(), name="api-result-file"),
]
urlpatterns = [
    path("planner/", planner.planner, name="planner"),
    path("api/plan/", api.AssumedPlan.as_view(), name="api-plan"),
    path("studies/<int:study_id>/", include(pages)),
    path("api/studies/<int:study_id>/", include(endpoints)),
]
