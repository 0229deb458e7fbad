"""A study, its questions and its groups as JSON, for the API and for design files."""

from typing import Any

from rest_framework import serializers

from experiments.domain.studies import FIXED_ONCE_RATED
from experiments.forms.groups import SETTINGS
from experiments.models import Group, Question, Study


class StudyDesignSerializer(serializers.ModelSerializer[Study]):
    class Meta:
        model = Study
        fields = [
            "language",
            "consent",
            "instructions",
            "unit",
            "target_reliability",
            *FIXED_ONCE_RATED,
        ]


def _labels() -> serializers.ListField:
    label = serializers.CharField(max_length=500, allow_blank=True)
    return serializers.ListField(child=label, max_length=101, required=False)


class QuestionDesignSerializer(serializers.ModelSerializer[Question]):
    labels = _labels()

    class Meta:
        model = Question
        fields = ["key", "prompt", "kind", "minimum", "maximum", "labels", "best", "level", "asked"]


class OptionSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(max_length=500)  # type: ignore[assignment]
    screen_out = serializers.BooleanField(required=False)
    group = serializers.CharField(max_length=100, required=False, allow_blank=True)


class ItemSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=100)
    prompt = serializers.CharField(max_length=1000)
    options = serializers.ListField(child=OptionSerializer(), max_length=300)

    def to_internal_value(self, data: Any) -> Any:
        # Checked whole even within a partial update of the group.
        if self.root.partial:
            return ItemSerializer().run_validation(data)
        return super().to_internal_value(data)


class WordingSerializer(serializers.Serializer[Any]):
    prompt = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    labels = _labels()


class GroupDesignSerializer(serializers.ModelSerializer[Group]):
    questionnaire = serializers.ListField(child=ItemSerializer(), max_length=100, required=False)
    wording = serializers.DictField(child=WordingSerializer(), required=False)

    class Meta:
        model = Group
        fields = [*SETTINGS, "consent", "instructions", "wording", "questionnaire"]

    def validate_questionnaire(self, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if len({item["key"] for item in items}) < len(items):
            raise serializers.ValidationError("Two items have the same key.")
        return items
