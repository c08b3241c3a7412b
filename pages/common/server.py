"""The server's side of privacy: who may connect, which browser is which, and when its rows are dropped."""

import asyncio
import os
import secrets
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.runtime import Runtime
from streamlit.runtime.state import SessionState
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from equidag.job import Job

COOKIE = "equidag_browser"
KEEP_SECONDS = float(os.environ.get("EQUIDAG_KEEP_SECONDS", 600))
RECONNECT_SECONDS = 30
PRELOAD_SECONDS = 5  # after the start, so as not to delay the first graph

# The browser itself then refuses any outside request, and any other site that would frame the app.
CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


class Gate:
    """Refuses other sites, marks each browser with a cookie, and notices when it has left.

    Streamlit's own check of a foreign origin asks an outside service for this machine's address, so such a
    request must never reach it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.tabs: Counter[str] = Counter()
        self.timers: dict[str, asyncio.TimerHandle] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        host, browser = request.headers.get("host"), request.cookies.get(COOKIE)
        origins = {urlsplit(origin).netloc for origin in request.headers.getlist("origin")}
        if not is_host_allowed(host) or origins - {host}:
            refusal = PlainTextResponse("Equidag answers only its own pages, on this computer.", 403)
            return await (refusal if scope["type"] == "http" else WebSocketClose(1008))(scope, receive, send)
        if scope["type"] == "websocket" and browser:
            async with self._open_tab(browser):
                return await self.app(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = CONTENT_POLICY
                if not browser and headers.get("content-type", "").startswith("text/html"):
                    mark = f"{COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("Set-Cookie", mark)
            await send(message)

        return await self.app(scope, receive, send_marked)

    @asynccontextmanager
    async def _open_tab(self, browser: str) -> AsyncIterator[None]:
        self.tabs[browser] += 1
        if browser in self.timers:
            self.timers.pop(browser).cancel()
        try:
            yield
        finally:
            later = asyncio.get_running_loop().call_later
            later(min(RECONNECT_SECONDS, KEEP_SECONDS / 2), _empty_closed_tabs)
            self.tabs[browser] -= 1
            if not self.tabs[browser]:
                del self.tabs[browser]
                self.timers[browser] = later(KEEP_SECONDS, self._left, browser)

    def _left(self, browser: str) -> None:
        from pages.common.workspace import release

        del self.timers[browser]
        release(browser)


def _empty_closed_tabs() -> None:
    """Streamlit holds on to the last tab that it served, whose uploads and callbacks lead to the rows.

    It has no public way to let go. A tab that does come back starts afresh from its browser's workspace.
    """
    runtime = Runtime.instance()
    for tab in runtime._session_mgr.list_sessions():
        if not runtime.is_active_session(tab.session.id):
            runtime.close_session(tab.session.id)
            tab.session._session_state = SessionState()
            tab.session._fragment_storage.clear()


def _compile() -> None:
    from equidag.warm_up import warm_up

    warm_up()
    import_module("pyvis.network")  # slow to import, and needed for the first graph


def _preload() -> None:
    """What the first chart and the first logistic model would otherwise wait for."""
    import_module("plotly.subplots").make_subplots().add_scatter().add_heatmap().to_json()
    import_module("sklearn.linear_model")


compiling = Job(_compile)


@asynccontextmanager
async def start_up(_app: object) -> AsyncIterator[None]:
    MultiPartParser.spool_max_size = 2**40  # or a large upload passes through a temporary file
    compiling.start()
    asyncio.get_running_loop().call_later(PRELOAD_SECONDS, Job(_preload).start)
    try:
        yield
    finally:
        Job.cancel_all()
