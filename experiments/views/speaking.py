"""The speaker's pages. As with raters, the link is the secret and no cookie carries authority."""

import hashlib
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from experiments.domain.recording import sessions
from experiments.domain.recording.groups import session_link
from experiments.domain.recording.takes import MAX_TAKE_BYTES, MAX_TAKE_SECONDS, store_take
from experiments.domain.throttles import ENROLMENTS
from experiments.errors import InputError
from experiments.forms.recording import SpeakerForm
from experiments.models.recordings import Session, SpeakerGroup
from experiments.views.access import client_address
from experiments.views.language import speaking

View = Callable[..., HttpResponse]


def session_view(view: View) -> View:
    """Turn the address's token into its session, and speak the speaker's language."""

    @csrf_exempt
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        session = Session.from_token(token, "group__study", "speaker")
        if session is None:
            raise Http404
        with speaking(request, session.group.language, session.group.study.language):
            return view(request, session, **kwargs)

    return guarded


@csrf_exempt
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    group = SpeakerGroup.from_token(token, "study")
    if group is None:
        raise Http404
    earlier = Session.from_token(request.COOKIES.get(_cookie(group), ""))
    unfinished = (
        earlier if earlier and earlier.group == group and not is_complete(earlier) else None
    )
    with speaking(request, group.language, group.study.language):
        if request.POST.get("consent") == "no":
            return render(request, "recording/ended.html", {"why": "declined"})
        if not sessions.admits_speakers(group):
            return render(
                request, "recording/ended.html", {"why": "closed", "unfinished": unfinished}
            )
        return _consent(request, group, unfinished)


@session_view
def record(request: HttpRequest, session: Session) -> HttpResponse:
    context: dict[str, Any] = {"session": session, "personal_link": session_link(session, request)}
    if is_complete(session):
        return render(request, "recording/done.html", context)
    context["plan"] = {
        "url": reverse("speaker-session", args=[session.token]),
        "prompts": session.group.prompts,
        "stored": list(session.takes.values_list("prompt", flat=True)),
        "maxSeconds": MAX_TAKE_SECONDS,
        "maxBytes": MAX_TAKE_BYTES,
    }
    return render(request, "recording/record.html", context)


@session_view
@require_http_methods(["PUT"])
def take(request: HttpRequest, session: Session, prompt: int) -> HttpResponse:
    size = request.headers.get("Content-Length", "")
    if not size.isdecimal() or int(size) > MAX_TAKE_BYTES:
        return JsonResponse({"detail": f"A take may have {MAX_TAKE_BYTES:,} bytes."}, status=413)
    wav = request.read()
    if len(wav) < int(size):
        return JsonResponse({"detail": "Only a part of the take arrived."}, status=408)
    try:
        store_take(session, prompt, wav, request.GET.getlist("processing"))
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=400)
    return HttpResponse(status=204)


@session_view
def withdraw(request: HttpRequest, session: Session) -> HttpResponse:
    if request.method != "POST":
        return render(request, "recording/withdraw.html", {"session": session})
    sessions.erase_speaker(session.speaker, "the speaker")
    forget = reverse("speaker-session", args=[session.token])
    return render(request, "recording/ended.html", {"why": "withdrawn", "forget": forget})


def is_complete(session: Session) -> bool:
    return session.takes.count() >= len(session.group.prompts)


def _consent(request: HttpRequest, group: SpeakerGroup, unfinished: Session | None) -> HttpResponse:
    text = sessions.consent_text(group)
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    form = SpeakerForm(request.POST or None, initial={"form_key": secrets.token_hex(16)})
    changed = form.is_bound and request.POST.get("consent") != digest
    if changed or not form.is_valid():
        context = {"text": text, "digest": digest, "form": form, "changed": changed}
        return render(request, "recording/consent.html", {**context, "unfinished": unfinished})
    who = f"{group.study_id} {client_address(request)}"
    if ENROLMENTS.exhausted(who):
        return render(request, "recording/ended.html", {"why": "busy"}, status=429)
    session = sessions.enrol_speaker(group, **form.cleaned_data)
    ENROLMENTS.count(who)
    response = redirect("speaker-session", session.token)
    response.set_cookie(
        _cookie(group),
        session.token,
        max_age=30 * 24 * 3600,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _cookie(group: SpeakerGroup) -> str:
    return f"speaker_{group.id}"
