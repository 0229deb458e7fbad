"""A zip file that can be sent while it is being made."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any


def zip_chunks(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Each member is a name and its content in pieces."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in members:
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


class _Pipe(io.RawIOBase):
    """Collects what `zipfile` writes, so that it can be sent on as it comes."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: Any) -> int:
        self.written += data
        return memoryview(data).nbytes

    def drain(self) -> bytes:
        data, self.written = bytes(self.written), bytearray()
        return data
