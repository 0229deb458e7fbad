"""The shapes of what the annotation endpoints take and give."""

from typing import Any

from rest_framework import serializers

from annotation.domain.annotators import annotator_link
from annotation.domain.exporting import FORMATS
from annotation.domain.importing import UNKNOWN_TIERS, USES
from annotation.domain.schemes import MAX_LABELS, MAX_TIERS
from annotation.models import Annotator, Layer, Scheme, TierRule

MAX_REVISIONS_PER_SAVE = 1000
KEY = r"^[A-Za-z0-9_-]{1,40}$"

Plain = serializers.Serializer[Any]


def validated(shape: type[Plain], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class DetailSerializer(Plain):
    detail = serializers.CharField()


class TierRuleSerializer(serializers.ModelSerializer[TierRule]):
    labels = serializers.ListField(
        child=serializers.CharField(max_length=100), max_length=MAX_LABELS, default=list
    )

    class Meta:
        model = TierRule
        fields = ["name", "kind", "parent", "graded", "ipa", "labels"]


class SchemeSerializer(Plain):
    start = serializers.ChoiceField(Scheme.Start.choices, required=False)
    instructions = serializers.CharField(allow_blank=True, required=False)
    tiers = serializers.ListField(child=TierRuleSerializer(), max_length=MAX_TIERS, required=False)


class AnnotatorSerializer(serializers.ModelSerializer[Annotator]):
    kind = serializers.CharField(read_only=True, help_text="person, machine or consensus")
    link = serializers.SerializerMethodField()
    assigned = serializers.IntegerField(read_only=True, default=0)
    begun = serializers.IntegerField(read_only=True, default=0)
    submitted = serializers.IntegerField(read_only=True, default=0)

    class Meta:
        model = Annotator
        fields = ["id", "name", "kind", "simulated", "link", "assigned", "begun", "submitted"]

    def get_link(self, annotator: Annotator) -> str | None:
        return annotator_link(annotator, self.context["request"])


class AssignmentSerializer(Plain):
    annotators = serializers.ListField(child=serializers.IntegerField(), max_length=500)
    overlap = serializers.IntegerField(min_value=0, max_value=100, default=100)
    per_stimulus = serializers.IntegerField(min_value=1, max_value=10**6, required=False)
    count = serializers.IntegerField(min_value=1, max_value=10**6, required=False)


class LayerCountSerializer(Plain):
    count = serializers.IntegerField()


class LayerSerializer(serializers.ModelSerializer[Layer]):
    stimulus_code = serializers.CharField(source="stimulus.code")
    state = serializers.CharField(help_text="waiting, begun or submitted")

    class Meta:
        model = Layer
        fields = ["id", "annotator", "stimulus", "stimulus_code", "state", "imported"]


class AnnotationImportSerializer(Plain):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    use = serializers.ChoiceField(list(USES.items()))
    annotator = serializers.CharField(default="")
    rename = serializers.CharField(default="", help_text="Such as: MAU = phones, ORT = words")
    unknown_tiers = serializers.ChoiceField(list(UNKNOWN_TIERS.items()), default="refuse")


class AnnotationExportSerializer(Plain):
    form = serializers.ChoiceField(list(FORMATS.items()), default="TextGrid")
    unfinished = serializers.BooleanField(default=False)


class EditorStateSerializer(Plain):
    annotation = serializers.DictField()
    rules = TierRuleSerializer(many=True)
    rate = serializers.IntegerField(help_text="Samples a second")
    revision = serializers.CharField(allow_blank=True, help_text="The base for the next save")
    set_aside = serializers.CharField(allow_null=True)
    submitted = serializers.BooleanField()
    editable = serializers.BooleanField()


class ChangeSerializer(Plain):
    tier = serializers.CharField(trim_whitespace=False)
    at = serializers.IntegerField(min_value=0)
    remove = serializers.IntegerField(min_value=0)
    insert = serializers.ListField(help_text="Items: start, end, label, and optionally more")


class RevisionSerializer(Plain):
    key = serializers.RegexField(KEY)
    base = serializers.RegexField(KEY)
    changes = serializers.ListField(child=ChangeSerializer(), max_length=5 * MAX_TIERS)


class SaveSerializer(Plain):
    revisions = serializers.ListField(child=RevisionSerializer(), max_length=MAX_REVISIONS_PER_SAVE)


class HeadSerializer(Plain):
    revision = serializers.RegexField(KEY)


class StageSerializer(Plain):
    key = serializers.CharField()
    saved = serializers.DateTimeField()
    edits = serializers.IntegerField()
    tiers = serializers.ListField(child=serializers.CharField())
    set_aside = serializers.BooleanField()


class PitchSerializer(Plain):
    start = serializers.FloatField(help_text="Of the first frame, in seconds")
    step = serializers.FloatField()
    hertz = serializers.ListField(child=serializers.FloatField(), help_text="0 where unvoiced")
