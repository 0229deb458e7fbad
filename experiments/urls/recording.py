from django.urls import include, path

from experiments.api.speaker_groups import OneSpeakerGroup, SpeakerGroups
from experiments.views import speaker_groups, speaking

pages = [
    path("record/", speaker_groups.overview, name="speaker-groups"),
    path("record/new/", speaker_groups.edit, name="new-speaker-group"),
    path("record/<int:speaker_group_id>/", speaker_groups.edit, name="speaker-group"),
    path("record/<int:speaker_group_id>/act/", speaker_groups.act, name="act-on-speaker-group"),
    path("speakers/", speaker_groups.speakers, name="speakers"),
    path("speakers/<int:speaker_id>/", speaker_groups.speaker, name="speaker"),
]
endpoints = [
    path("", SpeakerGroups.as_view(), name="api-speaker-groups"),
    path("<int:speaker_group_id>/", OneSpeakerGroup.as_view(), name="api-speaker-group"),
]

urlpatterns = [
    path("studies/<int:study_id>/stimuli/", include(pages)),
    path("api/studies/<int:study_id>/speaker-groups/", include(endpoints)),
    path("speak/<token>/", speaking.join, name="speaker-join"),
    path("record/<token>/", speaking.record, name="speaker-session"),
    path("record/<token>/takes/<int:prompt>/", speaking.take, name="speaker-take"),
    path("record/<token>/withdraw/", speaking.withdraw, name="speaker-withdraw"),
]
