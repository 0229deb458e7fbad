"""A group's link: the consent page, which makes a rater."""

import secrets

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from experiments.domain.answers import storable
from experiments.domain.enrolment import Refused, check_admission, consent_digest, enrol
from experiments.domain.throttles import ENROLMENTS
from experiments.domain.wording import consent_text
from experiments.models import Group, Rater
from experiments.views.access import client_address
from experiments.views.language import speaking
from experiments.views.running import ending, remember_run, remembered_run


# No cookie carries authority on raters' pages: the secret is the link, which no other site knows.
@csrf_exempt
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    group = Group.from_token(token, "study")
    if group is None:
        raise Http404
    participant = _participant(request, group)
    earlier = remembered_run(request, group.study_id)
    if earlier and participant and earlier.participant == participant:
        return redirect("run", earlier.token)
    # On a shared computer the next person decides. One with an id of their own is someone else.
    unfinished = earlier if earlier and not participant and not earlier.finished_at else None
    with speaking(request, group.language, group.study.language):
        try:
            return _consent(request, group, participant, unfinished)
        except Refused as refusal:
            context = {"reason": refusal.reason, "unfinished": unfinished}
            return render(request, "rating/unavailable.html", context)


def _participant(request: HttpRequest, group: Group) -> str:
    wanted = group.participant_parameter.casefold()
    given = {name.casefold(): str(value) for name, value in request.GET.items()}.get(wanted, "")
    # A recruiting service's placeholder that was never filled in is nobody's id.
    return "" if given.startswith(("{", "$")) else storable(given)[:200]


def _consent(
    request: HttpRequest, group: Group, participant: str, unfinished: Rater | None
) -> HttpResponse:
    decision = request.POST.get("consent")
    if decision == "no":
        return ending(request, group, Rater.Stage.NO_CONSENT)
    form_key = request.POST.get("form_key", "")
    if decision == consent_digest(group) and len(form_key) >= 16:
        who = f"{group.study_id} {client_address(request)}"
        if ENROLMENTS.exhausted(who):
            return render(request, "rating/unavailable.html", {"reason": "busy"}, status=429)
        rater = enrol(group, form_key, participant)
        ENROLMENTS.count(who)
        return remember_run(redirect("run", rater.token), rater)
    check_admission(group, participant)
    context = {
        "text": consent_text(group),
        "digest": consent_digest(group),
        "form_key": secrets.token_hex(16),
        "changed": decision is not None,
        "unfinished": unfinished,
    }
    return render(request, "rating/consent.html", context)
