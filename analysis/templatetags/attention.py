"""What needs attention, for the list of studies."""

from collections.abc import Iterable

from django import template

from analysis.domain.agreement_state import attention_notes
from experiments.models import Study

register = template.Library()


@register.simple_tag
def with_attention(studies: Iterable[Study]) -> list[tuple[Study, list[str]]]:
    studies = list(studies)
    notes = attention_notes(studies)
    return [(study, notes[study.id]) for study in studies]
