from django.urls import URLPattern, URLResolver, include, path

from experiments.api import groups as groups_api
from experiments.api import questions as questions_api
from experiments.api import studies as studies_api
from experiments.views import groups, questionnaire, questions, settings, studies

group_pages = [
    path("", groups.edit, name="group"),
    path("wording/", groups.wording, name="group-wording"),
    path("people/", groups.people, name="group-people"),
    path("people/<int:rater_id>/", groups.act_on_rater, name="act-on-rater"),
    path("questionnaire/", questionnaire.items, name="questionnaire"),
    path("questionnaire/<int:index>/", questionnaire.edit_item, name="questionnaire-item"),
    path("preview/", groups.preview, name="preview"),
    path("act/", groups.act, name="act-on-group"),
]
study_pages: list[URLPattern | URLResolver] = [
    path("", studies.overview, name="study"),
    path("status/", studies.change_status, name="study-status"),
    path("retry/", studies.retry_jobs, name="retry-jobs"),
    path("design/", questions.design, name="design"),
    path("design/new/", questions.edit, name="new-question"),
    path("design/preset/", questions.add_preset, name="add-preset"),
    path("design/<int:question_id>/", questions.edit, name="question"),
    path("design/<int:question_id>/up/", questions.move_up, name="move-question"),
    path("design/<int:question_id>/delete/", questions.delete, name="delete-question"),
    path("groups/", groups.overview, name="groups"),
    path("groups/new/", groups.new, name="new-group"),
    path("groups/<int:group_id>/", include(group_pages)),
    path("settings/", settings.edit, name="study-settings"),
    path("settings/history/", settings.history, name="study-history"),
    path("settings/members/<int:member_id>/", settings.remove_member, name="remove-member"),
    path("settings/design.json", settings.design_file, name="design-file"),
    path("settings/clone/", settings.clone, name="clone-study"),
    path("settings/delete/", settings.delete, name="delete-study"),
]
study_endpoints = [
    path("", studies_api.OneStudy.as_view(), name="api-study"),
    path("design/", studies_api.Design.as_view(), name="api-design"),
    path("events/", studies_api.Events.as_view(), name="api-events"),
    path("members/", studies_api.Members.as_view(), name="api-members"),
    path("members/<int:member_id>/", studies_api.OneMember.as_view(), name="api-member"),
    path("questions/", questions_api.Questions.as_view(), name="api-questions"),
    path("questions/<int:question_id>/", questions_api.OneQuestion.as_view(), name="api-question"),
    path("groups/", groups_api.Groups.as_view(), name="api-groups"),
    path("groups/<int:group_id>/", groups_api.OneGroup.as_view(), name="api-group"),
    path("groups/<int:group_id>/people/", groups_api.People.as_view(), name="api-people"),
    path(
        "groups/<int:group_id>/people/<int:rater_id>/",
        groups_api.OnePerson.as_view(),
        name="api-person",
    ),
]

urlpatterns = [
    path("", studies.home, name="home"),
    path("studies/new/", studies.new_study, name="new-study"),
    path("studies/<int:study_id>/", include(study_pages)),
    path("api/studies/", studies_api.Studies.as_view(), name="api-studies"),
    path("api/studies/<int:study_id>/", include(study_endpoints)),
]
