"""The form for one question."""

from typing import Any

from django import forms

from experiments.domain.questions import SHOWN, is_fixed
from experiments.models import Question


class LinesField(forms.CharField):
    """A list of texts, typed one per line."""

    def __init__(self, rows: int = 5, **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto"})
        super().__init__(required=False, widget=widget, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        text = super().clean(self.prepare_value(value))
        return [line.strip() for line in text.splitlines()]


class NumberField(forms.FloatField):
    def prepare_value(self, value: Any) -> Any:
        return f"{value:.15g}" if isinstance(value, float) else value


class QuestionForm(forms.ModelForm[Question]):
    labels = LinesField(
        help_text="One per line, from the lowest value up. Two lines label just the ends. "
        "For a single choice, these are the options."
    )

    class Meta:
        model = Question
        fields = ["key", "prompt", "kind", "minimum", "maximum", "labels", "best", "level", "asked"]
        field_classes = {"minimum": NumberField, "maximum": NumberField}
        widgets = {"prompt": forms.TextInput({"dir": "auto"})}
        help_texts = {
            "level": "Ordinal suits labelled steps. Interval takes the steps to be equal in size."
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fixed = is_fixed(self.instance)
        for name in SHOWN:
            self.fields[name].disabled = self.fixed

    def _post_clean(self) -> None:
        # The model's own checks need every field to hold a value.
        if not self.errors:
            super()._post_clean()  # type: ignore[misc]
