"""Log lines for administrators. A secret link's token never reaches them."""

import logging
import re

# Also one that was cut short or mistyped, which is what brings a link into the log.
TOKEN = re.compile(r"\b(\d+)-[0-9a-f]{16,}\w*")


class WithoutTokens(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return TOKEN.sub(r"\1-…", super().format(record))
