from django.urls import path

from experiments.views import studies

urlpatterns = [path("join/<token>/", studies.home, name="join")]
