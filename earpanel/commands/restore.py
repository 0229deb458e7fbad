"""`earpanel restore FILE`."""

import argparse
from pathlib import Path

from earpanel.site import load_django, open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a file that `earpanel backup` wrote")
    parser.epilog = "The site must be stopped, and hold no account and no study."


def run(args: argparse.Namespace) -> None:
    load_django()
    from earpanel.backups.restoring import restore_backup

    contents = restore_backup(args.file)
    open_site()
    print(f"Restored {contents}")
