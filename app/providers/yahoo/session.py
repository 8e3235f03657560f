"""The HTTP session that yfinance uses: it sees each real answer, and can point at a mirror."""

from typing import Any
from urllib.parse import urlsplit

from curl_cffi import CurlOpt
from curl_cffi.requests import Response, Session
from curl_cffi.requests.exceptions import RequestException


class YahooSession(Session[Response]):
    """Keeps the last chart reply, as yfinance's errors can't tell a delisting from an outage."""

    def __init__(self, mirror: str | None) -> None:
        # An empty proxy overrules the environment's, so a mirror is reached directly.
        super().__init__(impersonate="chrome", curl_options={CurlOpt.PROXY: ""} if mirror else {})
        self.mirror = mirror and mirror.rstrip("/")
        self.last_chart: Response | None = None

    def request(self, method: Any, url: str, *args: Any, **options: Any) -> Response:
        parts = urlsplit(url)
        if self.mirror:
            if not (parts.hostname or "").endswith(".yahoo.com"):
                raise RequestException(f"{parts.hostname} is not part of the mirror")
            url = self.mirror + parts._replace(scheme="", netloc="").geturl()
            # Cookies are kept by host name.
            options["headers"] = {**(options.get("headers") or {}), "Host": parts.netloc}
            options["allow_redirects"] = False
        is_chart = "/finance/chart/" in parts.path
        if is_chart:
            self.last_chart = None
        response: Response = super().request(method, url, *args, **options)
        if is_chart:
            self.last_chart = response
        return response
