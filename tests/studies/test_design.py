"""Making and changing studies, questions and groups, by page and by API."""

import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.domain.groups import save_group
from experiments.domain.presets import preset_choices, preset_questions, standard_questionnaire
from experiments.domain.studies import create_study, find_study
from experiments.errors import InputError
from experiments.forms.designs import describe
from experiments.models import Answer, Event, Study
from tests.factories import add_rater, add_stimuli
from tests.raters import Visitor, open_study

SCALE = {"key": "effort", "prompt": "Effort?", "kind": "scale", "best": "high", "level": "ordinal"}


@pytest.fixture
def begun(study):
    add_stimuli(study)
    Visitor(open_study(study)).begin().answer(1)
    return study


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "zh"])
def test_every_preset_is_complete_in_every_language(db, language):
    for name, _ in preset_choices():
        study = create_study(name, language, preset=name)
        english = preset_questions(name, "en")
        assert [len(q.labels) for q in study.questions.all()] == [len(q.labels) for q in english]
        assert (study.questions.first().prompt == english[0].prompt) == (language == "en")
    assert len(standard_questionnaire(language)) == 4


def test_a_new_study_has_four_labelled_questions_in_the_listeners_language(signed_in):
    form = {"name": "Neu", "language": "EN", "wording": "de", "preset": "prosody"}
    assert "Add recordings first" in signed_in.post("/studies/new/", form, follow=True).text
    study = Study.objects.get()
    assert (study.language, study.groups.get().language) == ("en", "de")
    assert [(q.key, q.best, len(q.labels)) for q in study.questions.all()] == [
        (key, "low", 5) for key in ("intelligibility", "accent", "melody", "rhythm")
    ]
    assert study.questions.first().points[0] == (1, "Sehr leicht")


def test_a_scale_may_have_any_length_and_direction(study, signed_in):
    form = {**SCALE, "minimum": -3, "maximum": 3, "labels": "low\r\nhigh\r\n", "asked": "on"}
    assert signed_in.post(f"/studies/{study.id}/design/new/", form).status_code == 302
    assert study.questions.last().points == [
        (-3, "low"),
        *((n, "") for n in range(-2, 3)),
        (3, "high"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": "a\nb\nc"}, "Give 5 labels"),
        ({"maximum": 1}, "must lie above"),
        ({"maximum": "x"}, "Enter a number"),
        ({"maximum": 500}, "use a slider"),
        ({"key": "accent"}, "already called"),
        ({"kind": "choice", "labels": "a\na"}, "different options"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(study, signed_in, change, message):
    form = {**SCALE, "minimum": 1, "maximum": 5, **change}
    page = signed_in.post(f"/studies/{study.id}/design/new/", form)
    assert page.status_code == 400
    assert message in page.text


def test_what_raters_see_and_hear_cannot_change_under_their_answers(begun, api):
    url = f"/api/studies/{begun.id}/"
    question, group = f"{url}questions/{begun.questions.first().id}/", begun.groups.get()
    refused = [
        api.patch(question, {"prompt": "Other words"}),
        api.patch(question, {"asked": False}),
        api.delete(question),
        api.post(f"{url}questions/", SCALE, format="json"),
        api.patch(url, {"match_loudness": False}),
        api.patch(f"{url}groups/{group.id}/", {"max_failed_gold": 1}),
        api.delete(f"{url}groups/{group.id}/"),
    ]
    assert [response.status_code for response in refused] == [400] * 7
    assert api.patch(question, {"best": "high"}).status_code == 200
    assert api.post(f"{url}groups/", {"name": "more"}, format="json").status_code == 201


def test_a_scale_must_go_on_holding_its_imported_ratings(study, group, api):
    add_rater(group, "E1", {add_stimuli(study)[0]: 5})
    group.raters.update(stage="imported")
    url = f"/api/studies/{study.id}/questions/{study.questions.first().id}/"
    assert "5 to 5" in api.patch(url, {"maximum": 4, "labels": []}, format="json").json()["detail"]
    assert api.patch(url, {"maximum": 7, "labels": []}, format="json").status_code == 200
    assert api.delete(url).status_code == 400


def test_a_study_opens_only_when_it_can_be_rated(study, api):
    url = f"/api/studies/{study.id}/"
    assert "Add recordings" in api.patch(url, {"status": "open"}).json()["detail"]
    add_stimuli(study)
    assert api.patch(url, {"status": "open"}).json()["status"] == "open"
    assert "I agree" in api.get(api.get(f"{url}groups/").json()["results"][0]["link"]).text


def test_questions_can_be_reordered(study, signed_in):
    signed_in.post(f"/studies/{study.id}/design/{study.questions.last().id}/up/")
    assert [q.key for q in study.questions.all()] == [
        "intelligibility",
        "accent",
        "rhythm",
        "melody",
    ]


def test_a_questionnaire_is_written_in_the_pages(study, group, signed_in):
    url = f"/studies/{study.id}/groups/{group.id}/questionnaire/"
    signed_in.post(url)
    item = {
        "key": "hearing",
        "prompt": "Trouble?",
        "label0": "No",
        "label3": "Yes",
        "outcome3": "out",
    }
    signed_in.post(f"{url}2/", item)
    signed_in.post(f"{url}1/", {"delete": ""})
    group.refresh_from_db()
    assert [item["key"] for item in group.questionnaire] == [
        "first_language",
        "hearing",
        "training",
    ]
    assert [(o["label"], o["screen_out"]) for o in group.questionnaire[1]["options"]] == [
        ("No", False),
        ("Yes", True),
    ]


def test_a_design_survives_a_file_a_clone_and_the_api(study, group, signed_in, api):
    settings = {"target": 5, "headphones": "huggins", "questionnaire": standard_questionnaire("zh")}
    save_group(group, settings | {"wording": {"accent": {"prompt": "口音？"}}})
    file = signed_in.get(f"/studies/{study.id}/settings/design.json").content
    upload = SimpleUploadedFile("design.json", file)
    signed_in.post("/studies/new/", {"name": "Loaded", "language": "de", "design": upload})
    signed_in.post(f"/studies/{study.id}/settings/clone/")
    api.post("/api/studies/", {"name": "Sent", "design": json.loads(file)}, format="json")
    assert [describe(each) for each in Study.objects.all()] == [json.loads(file)] * 4
    assert len({each.groups.get().token for each in Study.objects.all()}) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{", "", "not a design file"),
        ("design-1", "design-9", "cannot read it"),
        ('"scale"', '"dial"', "questions 1 kind"),
        ('"accent"', '"melody"', "already called"),
    ],
)
def test_a_bad_design_file_leaves_nothing_behind(study, signed_in, old, new, message):
    file = SimpleUploadedFile("design.json", json.dumps(describe(study)).replace(old, new).encode())
    page = signed_in.post("/studies/new/", {"name": "Loaded", "language": "en", "design": file})
    assert (page.status_code, Study.objects.count()) == (400, 1)
    assert message in page.text


def test_deleting_a_study_takes_its_files_and_leaves_a_record(
    begun, signed_in, django_capture_on_commit_callbacks
):
    url, audio = f"/studies/{begun.id}/settings/delete/", begun.audio.get().plain.name
    assert signed_in.post(url, {"confirmation": "pilot?"}).status_code == 400
    with django_capture_on_commit_callbacks(execute=True):
        signed_in.post(url, {"confirmation": "Pilot"})
    assert not (Study.objects.exists() or Answer.objects.exists() or default_storage.exists(audio))
    event = Event.objects.first()
    assert (event.actor, event.action, event.study_name) == ("owner", "deleted the study", "Pilot")


def test_a_command_cannot_mistake_one_study_for_its_namesake(study):
    other = create_study("Pilot")
    with pytest.raises(InputError, match=f"#{other.id}"):
        find_study("Pilot")
    assert find_study(f"#{other.id}") == other
