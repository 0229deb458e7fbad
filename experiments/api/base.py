"""What the endpoints of a study share."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.views import APIView

from experiments.domain.members import visible_studies
from experiments.models import Study


class StudyEndpoint(APIView):
    """An endpoint under `api/studies/<study_id>/`. Outsiders get 404, whatever they send."""

    @cached_property
    def study(self) -> Study:
        return get_object_or_404(visible_studies(self.request.user), id=self.kwargs["study_id"])

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        _ = self.study


class StudyRows(StudyEndpoint):
    """For generic views: narrows `queryset` to the study's own rows."""

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(study=self.study)
