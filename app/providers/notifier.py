"""Sends a message through Apprise. An address is a secret, and goes no further than this file."""

import asyncio
import logging
import re
import warnings
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from hashlib import pbkdf2_hmac
from threading import Thread
from typing import Any

from pydantic import SecretStr

from tickcone.errors import BadInput

# Apprise waits 4 s, and a receiver that is merely slow would get the message again at each retry.
_READ_SECONDS = 15
LONGEST_SEND = 60
_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")
# Chat services make mentions and links even of plain text. An invisible space breaks them up.
_CHAT_MARKUP = re.compile(r"(?<=[@<\]])(?=\S)")
_FAILED = "It could not be reached, or did not take the message."


@dataclass(frozen=True)
class Receiver:
    number: int
    service: str
    digest: str  # names it in the database
    _address: str = field(repr=False)

    async def send(self, title: str, body: str) -> str | None:
        """Why it failed, in our own words, or None."""
        outcome: Future[str | None] = Future()
        outcome.set_running_or_notify_cancel()
        # Its own thread, so that one which hangs holds up neither a pool nor the exit.
        Thread(target=lambda: outcome.set_result(self._send(title, body)), daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(outcome), LONGEST_SEND)
        except TimeoutError:
            return f"It did not finish answering within {LONGEST_SEND} seconds."

    def _send(self, title: str, body: str) -> str | None:
        from apprise import Apprise, NotifyFormat

        try:
            service = _service(self._address)
            formats = service.notify_format
            formats = formats if isinstance(formats, tuple | list) else [formats]
            if NotifyFormat.HTML not in formats:
                title, body = (_CHAT_MARKUP.sub("\u200b", text) for text in (title, body))
            with Apprise(service).notify(body, title, body_format=NotifyFormat.TEXT) as result:
                if result:
                    return None
                status = _STATUS.search(" ".join(entry.message for entry in result.logs()))
        except Exception:  # Its text may hold the address.
            return _FAILED
        return f"It answered with status {status[1]}." if status else _FAILED


@cache
def receivers_of(setting: SecretStr | None) -> tuple[Receiver, ...]:
    """Slow at first, if there are any. An address that is given twice counts once."""
    receivers: dict[str, Receiver] = {}
    for number, address in enumerate(setting.get_secret_value().split() if setting else (), 1):
        try:
            name = str(_service(address).service_name)
        except Exception:
            raise BadInput(
                f"Address {number} of TICKCONE_NOTIFY is not one that Apprise can use. Part "
                "addresses by spaces, and percent-encode special characters in passwords. "
                "docs/alerts.md has examples."
            ) from None
        # Slow to work out, since a password may be all that is unknown of the address.
        digest = pbkdf2_hmac("sha256", address.encode(), b"tickcone", 100_000).hex()[:16]
        receivers.setdefault(digest, Receiver(number, name, digest, address))
    return tuple(receivers.values())


def _service(address: str) -> Any:
    from apprise import Apprise, AppriseAsset, OverflowMode

    _keep_addresses_out_of_logs()
    asset = AppriseAsset(
        app_id="tickcone", app_desc="tickcone", async_mode=False, service_timeout=0
    )
    service: Any = Apprise.instantiate(address, asset, suppress_exceptions=False)
    if "rto=" not in address:
        service.socket_read_timeout = max(service.socket_read_timeout, _READ_SECONDS)
    if service.overflow_mode == OverflowMode.UPSTREAM:  # which would refuse a long one for ever
        service.overflow_mode = OverflowMode.TRUNCATE
    return service


@cache
def _keep_addresses_out_of_logs() -> None:
    def keep_only_the_status(record: logging.LogRecord) -> bool:
        status = _STATUS.search(record.getMessage())
        record.msg, record.args, record.exc_info = status and status[0], (), None
        return bool(status)

    apprise = logging.getLogger("apprise")
    apprise.addFilter(keep_only_the_status)  # which Apprise then puts in its result
    apprise.setLevel(logging.WARNING)
    apprise.propagate = False
    for name in ("urllib3", "requests_oauthlib", "slixmpp"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module="urllib3")
