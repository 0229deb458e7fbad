"""Options that several commands share."""

import argparse


def add_column_option(parser: argparse.ArgumentParser) -> None:
    """`dict(args.column)` is then the mapping that the table readers take."""
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=_field_and_heading,
        metavar="FIELD=HEADING",
        help="read a field from a column with another name, as in stimulus=Clip; repeatable",
    )


def _field_and_heading(text: str) -> tuple[str, str]:
    field, equals, heading = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as FIELD=HEADING, such as stimulus=Clip")
    return field.strip().lower(), heading.strip()
