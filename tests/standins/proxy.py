"""A reverse proxy on loopback that serves a server from /tc/, and nothing outside that."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx


@contextmanager
def proxy_at_tc(upstream):
    """Its address. Like nginx by default, it takes /tc off and says nothing of that."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/tc/"):
                return self.send_error(404)
            answer = client.request(
                self.command,
                upstream + self.path.removeprefix("/tc"),
                headers={name: value for name, value in self.headers.items() if name != "Host"},
                content=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            )
            self.send_response_only(answer.status_code)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(answer.content)

        do_GET = do_POST = forward

    with (
        httpx.Client(trust_env=False, verify=False) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
