"""The site's own settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="earpanel-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL", "EARPANEL_URL", "EARPANEL_SECRET"):
    os.environ.pop(_name, None)
os.environ["EARPANEL_DATA"] = _folder
os.environ["EARPANEL_WHISPER"] = "openai/whisper-tiny"
# Playwright keeps an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
if "EARPANEL_TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["EARPANEL_TEST_DATABASE_URL"]

from earpanel.settings import *  # noqa: E402, F403
from earpanel.settings import DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
