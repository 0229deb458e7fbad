"""The page that shows how the texts' words are pronounced, and changes that."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.domain import pronunciations as domain
from annotation.phonetics.espeak import voice_for
from annotation.phonetics.overrides import MAX_PRONUNCIATION_LENGTH, read_overrides
from annotation.phonetics.pronunciation import override_key
from annotation.phonetics.text import MAX_WORD_LENGTH
from experiments.errors import InputError
from experiments.models import Study
from experiments.tables import read_table
from experiments.views.access import study_view

WORDS_A_PAGE = 50
REALIGNED = "Work that annotators have not opened yet is being aligned again."


class OverrideForm(forms.Form):
    word = forms.CharField(max_length=MAX_WORD_LENGTH, help_text="As written, in any letter case.")
    pronunciation = forms.CharField(
        max_length=MAX_PRONUNCIATION_LENGTH,
        help_text="IPA such as /təˈmɑːtoʊ/, or other words that sound right, such as twenty ten.",
    )


class TableForm(forms.Form):
    table = forms.FileField(help_text="CSV or XLSX, with the columns word and pronunciation.")


@study_view
def pronunciations(request: HttpRequest, study: Study) -> HttpResponse:
    language = voice_for(study.language)
    form = OverrideForm(
        request.POST if "word" in request.POST else None, initial=request.GET.dict()
    )
    upload = TableForm(request.POST, request.FILES) if "upload" in request.POST else TableForm()
    if form.is_valid() and _succeeds(
        form, lambda: domain.set_pronunciation(study, **form.cleaned_data)
    ):
        messages.success(request, f"“{form.cleaned_data['word']}” is changed. {REALIGNED}")
        return redirect("pronunciations", study.id)
    if upload.is_valid() and _succeeds(upload, lambda: _store_table(study, upload)):
        messages.success(request, f"The table is stored. {REALIGNED}")
        return redirect("pronunciations", study.id)
    context = {"study": study, "language": language, "form": form, "upload": upload}
    status = 400 if form.errors or upload.errors else 200
    return render(
        request, "annotation/pronunciations.html", context | _lists(request, study), status=status
    )


@study_view
@require_POST
def remove(request: HttpRequest, study: Study, pronunciation_id: int) -> HttpResponse:
    override = get_object_or_404(study.pronunciations, id=pronunciation_id)
    domain.remove_pronunciation(override)
    messages.success(request, f"“{override.word}” has its usual pronunciation again. {REALIGNED}")
    return redirect("pronunciations", study.id)


def _succeeds(form: forms.Form, change: Callable[[], object]) -> bool:
    try:
        change()
    except InputError as error:
        form.add_error(None, str(error).splitlines())
    return not form.errors


def _store_table(study: Study, upload: TableForm) -> None:
    file = upload.cleaned_data["table"]
    domain.store_overrides(study, read_overrides(read_table(file, file.name), study.language))


def _lists(request: HttpRequest, study: Study) -> dict[str, Any]:
    search = request.GET.get("search", "").replace("\0", "").strip()
    entries, complete = domain.vocabulary(study, search)
    overrides = domain.overrides_of(study)
    unchanged = [entry for entry in entries if override_key(entry.label) not in overrides]
    words = Paginator(unchanged, WORDS_A_PAGE).get_page(request.GET.get("page"))
    own = study.pronunciations.filter(word__contains=override_key(search))
    changed = Paginator(own, WORDS_A_PAGE).get_page(request.GET.get("own"))
    return {
        "search": search,
        "complete": complete,
        "override_count": len(overrides),
        "words": words,
        "word_rows": [(entry, domain.default_ipa(entry, study.language)) for entry in words],
        "changed": changed,
        "changed_rows": [
            (o, domain.override_ipa(o.pronunciation, study.language)) for o in changed
        ],
    }
