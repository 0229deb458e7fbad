"""A kept HTTP connection that costs little, since the load and the server share the machine."""

import http.client
import json
import time
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit


class Connection:
    def __init__(self, port: int, source: str = "127.0.0.1") -> None:
        self.http = http.client.HTTPConnection("127.0.0.1", port, 600, (source, 0))
        self.cookies: dict[str, str] = {}
        self.path, self.used = "", 0.0

    def request(self, path: str, body: str | None = None, **headers: str) -> str:
        """Follows redirects, and raises on any failure. `path` is where it ended."""
        if time.monotonic() - self.used > 20:  # the server will soon hang up, or has
            self.http.close()
        self.used = time.monotonic()
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        self.http.request(
            "GET" if body is None else "POST", path, body, {"Cookie": cookie, **headers}
        )
        response = self.http.getresponse()
        text = response.read().decode(errors="replace")
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: morsel.value for name, morsel in SimpleCookie(header).items()}
        if response.status in (301, 302, 303):
            return self.request(urlsplit(response.headers["Location"]).path)
        if response.status >= 400:
            raise RuntimeError(f"{path} answered {response.status}: {text[:300]}")
        self.path = path
        return text

    def form(self, path: str, **fields: str) -> str:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request(path, urlencode(fields), **kind)

    def json(self, path: str, **fields: object) -> str:
        return self.request(path, json.dumps(fields), **{"Content-Type": "application/json"})
