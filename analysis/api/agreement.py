"""Endpoints for agreement, raters, exclusions, the planner and the publication download."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.domain import agreement_state as state
from analysis.domain.progress import group_progress
from analysis.domain.publication.downloads import NAMES
from analysis.domain.rater_review import reviews
from analysis.forms.plans import AssumedPlanForm, MeasuredPlanForm
from analysis.views.dashboard import file_response
from experiments.api.base import StudyEndpoint
from experiments.api.negotiation import AnyAccept
from experiments.domain.exclusions import exclude_rater, include_rater
from experiments.domain.ratings import real_raters
from experiments.errors import InputError
from experiments.models import Rater, Study

LEVEL = OpenApiParameter("level", enum=Study.Unit.values, description="The unit of analysis")


class Agreement(StudyEndpoint):
    @extend_schema(parameters=[LEVEL], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """The figures of `earpanel agreement --json`, as last computed, with their freshness."""
        figures, fresh = state.stored(self.study, state.FIGURES), state.freshness(self.study)
        record: dict[str, Any] = {"results": []}
        if figures:
            level = request.query_params.get("level", figures["level"])
            if level not in figures["levels"]:
                raise InputError(f"Choose a level among {', '.join(figures['levels'])}.")
            record = figures["levels"][level]
        failed = [{"job": title, "error": error} for title, error in fresh.failures]
        status = {"computed_at": fresh.computed_at, "updating": fresh.updating, "failed": failed}
        return Response(status | record)


class GroupProgressSerializer(serializers.Serializer[Any]):
    group = serializers.CharField(source="group.name")
    simulated = serializers.BooleanField(source="group.simulated")
    rating = serializers.IntegerField(help_text="Raters who have begun but not finished")
    finished = serializers.IntegerField()
    excluded = serializers.IntegerField(source="left_out")
    ratings = serializers.IntegerField(help_text="First judgements that count")
    stimuli = serializers.IntegerField()
    covered = serializers.IntegerField(help_text="Stimuli with their target of ratings, or any")
    fewest = serializers.IntegerField(help_text="Ratings of the least rated stimulus")
    most = serializers.IntegerField()


class Progress(StudyEndpoint):
    @extend_schema(responses=GroupProgressSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        return Response(GroupProgressSerializer(group_progress(self.study), many=True).data)


class RaterReviewSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="rater.id")
    rater = serializers.CharField(source="rater.code")
    group = serializers.CharField(source="rater.group.name")
    simulated = serializers.BooleanField(source="rater.group.simulated")
    stage = serializers.CharField(source="rater.stage")
    done = serializers.IntegerField(source="rater.done")
    planned = serializers.IntegerField(source="rater.planned")
    exclusion = serializers.CharField(source="exclusion.reason", allow_null=True)
    flags = serializers.ListField(child=serializers.CharField())
    figures = serializers.DictField(child=serializers.DictField(), help_text="By question")


class Raters(StudyEndpoint, generics.ListAPIView[Rater]):
    """Each rater's progress, figures and flags, the flagged first."""

    serializer_class = RaterReviewSerializer
    queryset = Rater.objects.none()

    def filter_queryset(self, queryset: Any) -> Any:
        return reviews(self.study)


class RaterExclusionSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=1000)


class RaterExclusion(StudyEndpoint):
    @property
    def rater(self) -> Rater:
        return get_object_or_404(real_raters(self.study), id=self.kwargs["rater_id"])

    @extend_schema(request=RaterExclusionSerializer, responses={204: None})
    def put(self, request: Request, study_id: int, rater_id: int) -> Response:
        """Exclude the rater. Their answers are kept."""
        given = RaterExclusionSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        exclude_rater(self.rater, given.validated_data["reason"], request.user)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study_id: int, rater_id: int) -> Response:
        """Undo the exclusion."""
        include_rater(self.rater, request.user)
        return Response(status=204)


def _planned(form: AssumedPlanForm | MeasuredPlanForm) -> Response:
    if not form.is_valid():
        raise serializers.ValidationError(form.errors)
    return Response(form.plan().record())


class AssumedPlan(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter(name, description=str(field.label), default=field.initial)
            for name, field in AssumedPlanForm({}).fields.items()
        ],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request) -> Response:
        """The raters needed, from assumed values. An empty name leaves its group out."""
        return _planned(AssumedPlanForm(request.query_params.dict()))


class MeasuredPlan(StudyEndpoint):
    @extend_schema(
        parameters=[
            LEVEL,
            OpenApiParameter("question"),
            OpenApiParameter("target", float),
            OpenApiParameter("truth", description="A group's name; by default every group"),
        ],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, study_id: int) -> Response:
        """The raters needed, from the ratings so far. `price7=40` prices the group with id 7."""
        form = MeasuredPlanForm(self.study, request.query_params.dict())
        if not form.measured:
            raise InputError("A forecast needs a group in which several raters agree.")
        return _planned(form)


class ResultFile(StudyEndpoint):
    content_negotiation_class = AnyAccept

    @extend_schema(
        parameters=[OpenApiParameter("name", str, OpenApiParameter.PATH, enum=list(NAMES))],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, study_id: int, name: str) -> FileResponse:
        """The study frozen for publication, the key to its pseudonyms, or all scores."""
        return file_response(self.study, name, request.user)
