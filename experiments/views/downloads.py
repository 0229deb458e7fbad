"""Sending a file while it is being made."""

from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

TYPES = {"csv": "text/csv; charset=utf-8", "zip": "application/zip"}


def download(name: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    headers = {
        "Content-Type": TYPES[name.rpartition(".")[2]],
        "Content-Disposition": str(content_disposition_header(True, name)),
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(chunks, headers=headers)
