"""The administrator's page: workers, queues, failed jobs, and who did what."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from experiments.domain import status
from experiments.domain.jobs import retry
from experiments.models import Event
from experiments.views.access import account


@login_required
def site_status(request: HttpRequest) -> HttpResponse:
    if not account(request).is_superuser:
        raise PermissionDenied
    failed = status.all_failed_jobs()
    if request.method == "POST":
        retry(failed)
        return redirect("site-status")
    context = {
        "missing": status.missing_roles(),
        "processes": status.living(),
        "backlogs": status.backlogs(),
        "failed": failed[:100],
        "failed_count": failed.count(),
        "page": Paginator(Event.objects.all(), 50).get_page(request.GET.get("page")),
    }
    return render(request, "accounts/status.html", context)
