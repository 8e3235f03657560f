"""The HTTP session that yfinance uses: it sees each real answer, and can point at a mirror."""

from collections.abc import Callable
from threading import local
from typing import Any
from urllib.parse import urlsplit

from curl_cffi import CurlOpt
from curl_cffi.requests import Response, Session
from curl_cffi.requests.exceptions import RequestException
from yfinance.exceptions import YFRateLimitError

from app.providers.interface import Outage, RateLimited

_DATA_PATHS = ("/finance/chart/", "/finance/quoteSummary/", "/calendar/earnings", "/finance/search")
# yfinance meets each 429 with a new cookie and the same request again. Once that has failed
# through all of a symbol's retries, it may do so only about once a day of hourly tries.
_REFUSALS_AT_FIRST, _REFUSALS_BETWEEN = 10, 30


class YahooSession(Session[Response]):
    """Keeps the last data reply, as yfinance's errors can't tell a delisting from an outage."""

    def __init__(self, mirror: str | None, timeout: float = 20) -> None:
        # An empty proxy overrules the environment's, so a mirror is reached directly.
        super().__init__(impersonate="chrome", curl_options={CurlOpt.PROXY: ""} if mirror else {})
        self.mirror = mirror and mirror.rstrip("/")
        self._seconds = timeout
        self._of_thread = local()  # Prices and report dates are fetched side by side.
        self._refusals = 0  # in a row

    @property
    def last_reply(self) -> Response | None:
        return getattr(self._of_thread, "reply", None)

    def forget_reply(self) -> None:
        self._of_thread.reply = None

    def ask(self, call: Callable[[], Any]) -> tuple[Any, Response]:
        """What yfinance returned or raised, and the reply behind that."""
        try:
            answer = call()
        except Exception as error:  # yfinance lets KeyError and the like escape.
            answer = error
        if (reply := self.last_reply) is None:
            raise Outage(f"Yahoo did not answer ({type(answer).__name__}). Try later.")
        if reply.status_code == 429:
            raise RateLimited("Yahoo is limiting requests (429). Try later.")
        return answer, reply

    def request(self, method: Any, url: str, *args: Any, **options: Any) -> Response:
        parts = urlsplit(url)
        if self.mirror:
            if not (parts.hostname or "").endswith(".yahoo.com"):
                raise RequestException(f"{parts.hostname} is not part of the mirror")
            url = self.mirror + parts._replace(scheme="", netloc="").geturl()
            # Cookies are kept by host name.
            options["headers"] = {**(options.get("headers") or {}), "Host": parts.netloc}
            options["allow_redirects"] = False
        options["timeout"] = self._seconds  # Only some of yfinance's calls take one.
        if is_data := any(path in parts.path for path in _DATA_PATHS):
            self.forget_reply()
        response: Response = super().request(method, url, *args, **options)
        if is_data:
            self._of_thread.reply = response
            self._refusals = self._refusals + 1 if response.status_code == 429 else 0
            if self._refusals > _REFUSALS_AT_FIRST and self._refusals % _REFUSALS_BETWEEN:
                raise YFRateLimitError()
        return response
