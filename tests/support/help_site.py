"""A published help centre, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bot.knowledge.site import client

HOURS = "<nav>Menu</nav><main><h1>Opening hours</h1><p>Nine to five.</p></main>"
LIDS = "<h1>Lids</h1><p>Wipe them.</p>"


class Handler(BaseHTTPRequestHandler):
    """Answers with a path's page: a body, or a status with headers and a body, or a list of those to use in turn."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, self.server.otherwise)
        page = page.pop(0) if isinstance(page, list) else page
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.pages = f"http://127.0.0.1:{server.server_port}", [], {}
        server.otherwise = (404, {}, "")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def sitemap(*addresses, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(client, "PAUSE_SECONDS", 0)
    with serving() as site:
        listed = sitemap(f"{site.url}/help/hours", f"{site.url}/help/lids")
        site.pages = {"/sitemap.xml": listed, "/help/hours": HOURS, "/help/lids": LIDS}
        yield site
