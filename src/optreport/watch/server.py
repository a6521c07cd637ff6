"""Serves the pages and the rest of report/, to whoever on this machine has the token."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from optreport.paths import TEMPLATES
from optreport.watch.address import Address
from optreport.watch.view import Page, View

# A link to another site must not take the token along.
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


def _application(view: View, token: str) -> web.Application:
    script = (TEMPLATES / "watch" / "live.js").read_text(encoding="utf-8")
    waiting = (TEMPLATES / "watch" / "waiting.html").read_bytes()

    async def handle(request: web.Request) -> web.StreamResponse:
        # Another site's page could otherwise reach us under a name that it points at this machine.
        if request.url.host not in ("127.0.0.1", "localhost"):
            raise web.HTTPForbidden
        given, has_slash, name = request.match_info["path"].partition("/")
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `optreport --watch` has printed.")
        if name == ".news":
            return await _send_news(view, request)
        if not has_slash or (not name and view.pages):
            raise web.HTTPFound(f"/{token}/" + "".join(f"{quote(one)}.html" for one in list(view.pages)[:1]))
        if name and (not name.endswith(".html") or "/" in name):
            return _file(name)
        # Never the file in report/, which may be old and could not say so.
        page = view.pages.get(name.removesuffix(".html")) or Page()
        start, _, end = (page.html or waiting).rpartition(b"</body>")
        body = start + f'<script data-version="{page.version}">{script}</script></body>'.encode() + end
        return web.Response(body=body, content_type="text/html", charset="utf-8", headers=_HEADERS)

    application = web.Application()
    application.router.add_get("/{path:.*}", handle)
    return application


def _file(name: str) -> web.FileResponse:
    with suppress(ValueError, OSError):
        path = Path("report", name).resolve()
        if path.is_relative_to(Path("report").resolve()) and path.is_file():
            return web.FileResponse(path, headers=_HEADERS)
    raise web.HTTPNotFound


async def _send_news(view: View, request: web.Request) -> web.WebSocketResponse:
    """A browser allows a server only six plain connections, but hundreds of WebSockets."""
    socket = web.WebSocketResponse()
    await socket.prepare(request)

    async def send() -> None:
        with suppress(ConnectionError):
            while True:
                updated, name = view.updated, request.query.get("page") or next(iter(view.pages), "")
                await socket.send_json(asdict(view.news(name)))
                await updated.wait()

    sending = asyncio.create_task(send())
    try:
        await socket.receive()  # the page only ever closes it
    finally:
        sending.cancel()
    return socket


@asynccontextmanager
async def serving(view: View, address: Address) -> AsyncIterator[None]:
    runner = web.AppRunner(
        _application(view, address.token), access_log=None, handler_cancellation=True, shutdown_timeout=0.1
    )
    await runner.setup()
    try:
        await web.SockSite(runner, address.listener).start()
        yield
    finally:
        await runner.cleanup()
