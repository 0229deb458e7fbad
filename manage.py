#!/usr/bin/env python
"""Django's own commands, run against Earpanel's data folder."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earpanel.settings")
    execute_from_command_line()
