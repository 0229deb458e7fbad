"""Endpoints for the groups of speakers who record themselves."""

from rest_framework import generics, serializers

from experiments.api.base import StudyRows
from experiments.domain.recording import groups
from experiments.models.recordings import SpeakerGroup


class SpeakerGroupSerializer(serializers.ModelSerializer[SpeakerGroup]):
    prompts = serializers.ListField(child=serializers.CharField())
    link = serializers.SerializerMethodField(help_text="To send to speakers")

    class Meta:
        model = SpeakerGroup
        fields = ["id", "link", *groups.SETTINGS]

    def get_link(self, group: SpeakerGroup) -> str:
        return groups.speaker_link(group, self.context["request"])


class SpeakerGroups(StudyRows, generics.ListCreateAPIView[SpeakerGroup]):
    serializer_class = SpeakerGroupSerializer
    queryset = SpeakerGroup.objects.all()

    def perform_create(self, serializer: serializers.BaseSerializer[SpeakerGroup]) -> None:
        group = SpeakerGroup(study=self.study)
        serializer.instance = groups.save_speaker_group(group, serializer.validated_data)


class OneSpeakerGroup(StudyRows, generics.RetrieveUpdateDestroyAPIView[SpeakerGroup]):
    serializer_class = SpeakerGroupSerializer
    queryset = SpeakerGroup.objects.all()
    lookup_url_kwarg = "speaker_group_id"

    def perform_update(self, serializer: serializers.BaseSerializer[SpeakerGroup]) -> None:
        serializer.instance = groups.save_speaker_group(
            self.get_object(), serializer.validated_data
        )

    def perform_destroy(self, instance: SpeakerGroup) -> None:
        groups.delete_speaker_group(instance)
