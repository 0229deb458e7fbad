"""Gets Django and the database ready for a command."""

import os
import sys

from experiments.errors import InputError


def load_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = "earpanel.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error


def open_site() -> None:
    """Load Django and bring the database up to date. Import models only after this."""
    load_django()
    from django.conf import settings
    from django.db import OperationalError
    from filelock import FileLock

    try:
        # Commands that start together on an empty folder would each create the tables.
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            _migrate()
    except OperationalError as error:
        raise InputError(f"The database cannot be used: {error}") from error


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("Preparing the database…", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
