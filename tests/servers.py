"""A real HTTP server on loopback, whose pages a test describes."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def links(*targets, head=""):
    return f"<head>{head}</head>" + "".join(f'<a href="{target}">x</a>' for target in targets)


def redirect(target, code=301):
    return code, {"Location": target}, ""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.log.append((self.path, time.monotonic(), dict(self.headers)))
        answer = self.server.pages.get(self.path, self.server.otherwise)
        with suppress(OSError):
            if (answer := answer(self) if callable(answer) else answer) is not None:
                self.reply(*(answer if isinstance(answer, tuple) else (200, {}, answer)))

    def reply(self, code, headers, body):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(code)
        for name, value in {
            "Content-Type": "text/html",
            "Content-Length": len(body),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """A page is HTML, a (status, headers, body), or a function of the request that gives one."""

    block_on_close = False

    def __init__(self, pages, otherwise=(404, {}, "")):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.otherwise, self.log = pages, otherwise, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *arguments):
        pass

    @property
    def paths(self):
        return [path for path, _, _ in self.log if path != "/robots.txt"]

    def arcs(self, found):
        """The links, written as '/a>/b'."""
        sources, targets = found.chain.weights.nonzero()
        names = [state.removeprefix(self.url) for state in found.chain.states]
        return {f"{names[s]}>{names[t]}" for s, t in zip(sources, targets, strict=True)}

    def statuses(self, found):
        names = (state.removeprefix(self.url) for state in found.chain.states)
        return dict(zip(names, found.status, strict=True))


def pages_of(chain):
    """A site with the links of a chain on 0, 1, 2 and so on. Its home page is '/0'."""
    rows = chain.weights.tolil().rows
    return {f"/{state}": links(*(f"/{end}" for end in row)) for state, row in enumerate(rows)}
