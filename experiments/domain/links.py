"""Whole addresses, to print or to send to people."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from experiments.models import Group, Rater


def absolute(path: str, request: HttpRequest | None = None) -> str:
    if request and not settings.PUBLIC_URL:
        return request.build_absolute_uri(path)
    return f"{settings.SITE_URL}{path}"


def rater_link(group: Group, request: HttpRequest | None = None) -> str:
    return absolute(reverse("join", args=[group.token]), request)


def personal_link(rater: Rater, request: HttpRequest | None = None) -> str:
    return absolute(reverse("run", args=[rater.token]), request)
