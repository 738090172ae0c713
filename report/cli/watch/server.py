"""The preview's HTTP server. It serves only the report, and only to this machine."""

import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, urlsplit

from report.diagnostics import BuildError, Diagnostic, SourceLocation

from .preview import Page, Preview
from .publisher import Publisher

DEFAULT_PORT = 8000
HEARTBEAT_INTERVAL_SECONDS = 30  # a closed connection is detected only when sending

_SCRIPT = "".join(
    Path(__file__).with_name(name).read_text("utf-8") for name in ("patch.js", "live.js")
)


class PreviewServer:
    """Serves on background threads. If `port` is None, it uses the default or any free port."""

    def __init__(self, port: int | None, preview: Preview, publisher: Publisher) -> None:
        self._http = _bind_server(port)
        self._http.preview, self._http.publisher = preview, publisher
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}/"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=[0.1], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()


class _HTTPServer(ThreadingHTTPServer):
    request_queue_size = 64  # all tabs request a new page at the same time
    preview: Preview
    publisher: Publisher


def _bind_server(port: int | None) -> _HTTPServer:
    try:
        return _HTTPServer(("127.0.0.1", DEFAULT_PORT if port is None else port), _RequestHandler)
    except (OSError, OverflowError) as error:
        if port is None:
            return _bind_server(0)
        raise BuildError(
            Diagnostic(SourceLocation(f"--port {port}"), f"{error}. Choose another port.")
        ) from None


def _create_script_tag(page: Page) -> str:
    """Return the live-update script for `page`. Its block scope keeps its names private."""
    return f'<script>"use strict"; {{ {_SCRIPT} startLivePreview("{page.version}"); }}</script>'


class _RequestHandler(BaseHTTPRequestHandler):
    server: _HTTPServer
    disable_nagle_algorithm = True  # otherwise status events would be delayed

    def do_GET(self) -> None:
        url, page = urlsplit(self.path), self.server.preview.page
        with suppress(ConnectionError):
            # Prevents DNS rebinding: another site's name may resolve to this address.
            if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif url.path in ("/", "/writeup.html"):
                self._send_page(page, _create_script_tag(page))
            elif url.path == "/page":
                self._send_page(page)
            elif asset := page.assets.get(url.path):
                self._send_headers(asset.media_type, {"Cache-Control": "max-age=86400"})
                self.wfile.write(asset.content)
            elif url.path == "/writeup.pdf":
                self._send_pdf(parse_qs(url.query).get("page", [page.version])[0])
            elif url.path == "/events":
                self._stream_statuses()
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """Suppress the request log, to keep the terminal for the build's output."""

    def _send_page(self, page: Page, script: str = "") -> None:
        self._send_headers("text/html; charset=utf-8", {"Report-Version": page.version})
        self.wfile.write(f"{page.html}{script}".encode())

    def _send_pdf(self, version_id: str) -> None:
        version = self.server.publisher.find_version(version_id)
        if version is None:
            hint = "Use the link in the preview once it has been rebuilt."
            self._send_text_error(
                HTTPStatus.NOT_FOUND, f"There is no PDF for that version of the report. {hint}"
            )
            return
        try:
            pdf = self.server.publisher.get_pdf(version)
        except Exception as error:
            message = f"The PDF could not be rendered.\n{self.server.preview.describe_error(error)}"
            self._send_text_error(HTTPStatus.INTERNAL_SERVER_ERROR, message)
        else:
            self._send_headers("application/pdf")
            self.wfile.write(pdf)

    def _stream_statuses(self) -> None:
        self._send_headers("text/event-stream")
        status = None
        while True:
            status = self.server.preview.wait_for_status(status, HEARTBEAT_INTERVAL_SECONDS)
            self.wfile.write(f"data: {json.dumps(asdict(status))}\n\n".encode())

    def _send_text_error(self, code: HTTPStatus, message: str) -> None:
        self._send_headers("text/plain; charset=utf-8", code=code)
        self.wfile.write(message.encode())

    def _send_headers(
        self, content_type: str, headers: Mapping[str, str] = {}, code: HTTPStatus = HTTPStatus.OK
    ) -> None:
        self.send_response(code)
        for name, value in {
            "Content-Type": content_type,
            "Cache-Control": "no-store",
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
