"""Endpoints for a study's stimuli and speakers."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request

from experiments.api.base import StudyEndpoint, StudyRows
from experiments.api.negotiation import AnyAccept
from experiments.domain.recording.sessions import erase_speaker
from experiments.domain.roles import expected_text
from experiments.domain.stimuli import edit_stimulus, remove_stimuli
from experiments.models import Audio, Speaker, Stimulus
from experiments.views.sound import sound_response


class ExpectedField(serializers.CharField):
    def to_representation(self, value: dict[str, float]) -> str:  # type: ignore[override]
        return expected_text(value)


class StimulusSerializer(serializers.ModelSerializer[Stimulus]):
    speaker = serializers.CharField(
        max_length=255, required=False, allow_blank=True, allow_null=True
    )
    expected = ExpectedField(
        required=False, allow_blank=True, help_text="`3` for every scale, or `accent=3; rhythm=2`"
    )
    duration = serializers.FloatField(
        source="audio.duration", read_only=True, allow_null=True, help_text="Seconds"
    )

    class Meta:
        model = Stimulus
        read_only_fields = ["id", "code", "file_name", "columns"]
        fields = [*read_only_fields, "duration", "speaker", "text", "condition", "role", "expected"]


class SpeakerSerializer(serializers.ModelSerializer[Speaker]):
    class Meta:
        model = Speaker
        fields = ["id", "code", "first_language", "cefr", "columns"]


class Stimuli(StudyRows, generics.ListAPIView[Stimulus]):
    serializer_class = StimulusSerializer
    queryset = Stimulus.objects.select_related("audio", "speaker").order_by("id")


class OneStimulus(StudyRows, generics.RetrieveUpdateDestroyAPIView[Stimulus]):
    serializer_class = StimulusSerializer
    queryset = Stimulus.objects.all()
    lookup_url_kwarg = "stimulus_id"

    def perform_update(self, serializer: serializers.BaseSerializer[Stimulus]) -> None:
        values = {name: value or "" for name, value in serializer.validated_data.items()}
        serializer.instance = edit_stimulus(self.get_object(), values)

    def perform_destroy(self, instance: Stimulus) -> None:
        remove_stimuli(self.study, self.study.stimuli.filter(id=instance.id), self.request.user)


class StimulusSound(StudyEndpoint):
    content_negotiation_class = AnyAccept

    @extend_schema(responses={(200, "audio/flac"): OpenApiTypes.BINARY})
    def get(self, request: Request, study_id: int, stimulus_id: int) -> HttpResponseBase:
        """The recording as raters hear it."""
        audio = generics.get_object_or_404(Audio, study=self.study, stimuli=stimulus_id)
        heard = audio.levelled if self.study.match_loudness else audio.plain
        return sound_response(request, str(heard.name))


class Speakers(StudyRows, generics.ListAPIView[Speaker]):
    serializer_class = SpeakerSerializer
    queryset = Speaker.objects.order_by("id")


class OneSpeaker(StudyRows, generics.RetrieveDestroyAPIView[Speaker]):
    """Deleting a speaker deletes their recordings, and every rating and annotation of those."""

    serializer_class = SpeakerSerializer
    queryset = Speaker.objects.all()
    lookup_url_kwarg = "speaker_id"

    def perform_destroy(self, instance: Speaker) -> None:
        erase_speaker(instance, self.request.user)
