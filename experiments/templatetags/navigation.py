"""The tabs above a study's pages."""

from dataclasses import dataclass

from django import template
from django.template import RequestContext

from experiments.models import Study

register = template.Library()

# The first part of the address after the study's own, and the tab's title.
TABS = {
    "": "Overview",
    "stimuli": "Recordings",
    "design": "Questions",
    "groups": "Groups",
    "results": "Results",
    "raters": "Raters",
    "planner": "Planner",
    "annotation": "Annotation",
    "transcribers": "Transcribers",
    "scorer": "Scorer",
    "export": "Export",
    "settings": "Settings",
}


@dataclass(frozen=True)
class Tab:
    title: str
    url: str
    current: bool


@register.simple_tag(takes_context=True)
def study_tabs(context: RequestContext, study: Study) -> list[Tab]:
    home = f"/studies/{study.id}/"
    current = context.request.path.removeprefix(home).partition("/")[0]
    return [
        Tab(title, f"{home}{part}/" if part else home, part == current)
        for part, title in TABS.items()
    ]
