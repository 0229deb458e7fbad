from django.urls import URLPattern, URLResolver, include, path

from experiments.api import stimuli as stimuli_api
from experiments.api import uploads as uploads_api
from experiments.views import importing, stimuli

pages = [
    path("", stimuli.listing, name="stimuli"),
    path("remove/", stimuli.remove, name="remove-stimuli"),
    path("<int:stimulus_id>/", stimuli.edit, name="stimulus"),
    path("<int:stimulus_id>/audio", stimuli.sound, name="stimulus-audio"),
    path("<int:stimulus_id>/original", stimuli.original, name="stimulus-original"),
    path("import/", importing.start, {"kind": "recordings"}, name="import-stimuli"),
    path("import-ratings/", importing.start, {"kind": "ratings"}, name="import-ratings"),
    path("uploads/<int:upload_id>/", importing.preview, name="upload"),
    path("uploads/<int:upload_id>/progress/", importing.progress, name="upload-progress"),
    path("uploads/<int:upload_id>/problems.csv", importing.problems, name="upload-problems"),
    path("uploads/<int:upload_id>/discard/", importing.discard, name="discard-upload"),
]
upload_endpoints = [
    path("", uploads_api.OneUpload.as_view(), name="api-upload"),
    # No closing slash, after which `curl -T` would add the name of its file.
    path("files", uploads_api.UploadFiles.as_view(), name="api-upload-files"),
    path("check/", uploads_api.UploadCheck.as_view(), name="api-upload-check"),
    path("import/", uploads_api.UploadImport.as_view(), name="api-upload-import"),
]
endpoints: list[URLPattern | URLResolver] = [
    path("uploads/", uploads_api.Uploads.as_view(), name="api-uploads"),
    path("uploads/<int:upload_id>/", include(upload_endpoints)),
    path("stimuli/", stimuli_api.Stimuli.as_view(), name="api-stimuli"),
    path("stimuli/<int:stimulus_id>/", stimuli_api.OneStimulus.as_view(), name="api-stimulus"),
    path(
        "stimuli/<int:stimulus_id>/audio/",
        stimuli_api.StimulusSound.as_view(),
        name="api-stimulus-audio",
    ),
    path("speakers/", stimuli_api.Speakers.as_view(), name="api-speakers"),
    path("speakers/<int:speaker_id>/", stimuli_api.OneSpeaker.as_view(), name="api-speaker"),
]

urlpatterns = [
    path("studies/<int:study_id>/stimuli/", include(pages)),
    path("api/studies/<int:study_id>/", include(endpoints)),
]
