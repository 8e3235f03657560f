"""A webhook and a mail server on loopback, for the real Apprise."""

import json
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from aiosmtpd.controller import Controller

from tests.mysql_server import free_port

SECRET = "s3cr3t-t0ken"


class Webhook:
    """It refuses each message while `refuses(message)`, and hangs while `flows` is cleared."""

    def __init__(self):
        self.received, self.tries = [], 0
        self.refuses = lambda message: False
        self.flows = Event()
        self.flows.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.handle_error = lambda *_: None  # Killed senders hang up.
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.address = f"json://user:{SECRET}@{self.host}/{SECRET}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flows.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def texts(self):
        return [message.get("message") or message["text"] for message in self.received]

    def _handler(hook):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                is_refused = hook.refuses(message)
                hook.tries += 1
                hook.flows.wait()
                if not is_refused:
                    hook.received.append(message)
                self.send_response(503 if is_refused else 200)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        return Handler


class MailServer:
    """Its port is closed until it is entered."""

    def __init__(self):
        self.received, self._port = [], free_port()
        self.address = f"mailto://127.0.0.1:{self._port}?from=t@example.com&to={SECRET}@example.com"

    def __enter__(self):
        self._server = Controller(self, "127.0.0.1", self._port, server_hostname="localhost")
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    async def handle_DATA(self, server, session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    @property
    def texts(self):
        return [mail.get_body().get_content().strip() for mail in self.received]
