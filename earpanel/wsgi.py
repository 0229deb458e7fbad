"""The WSGI application."""

import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earpanel.settings")
application = get_wsgi_application()
# Load the views now, so that the first rater does not wait for them.
import_module("earpanel.urls")
