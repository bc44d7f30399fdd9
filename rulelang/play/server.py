"""The local workbench's web server. It answers only its own pages, on this computer."""

import asyncio
import errno
import json
import os
import secrets
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import NoReturn

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rulelang.diagnostics import RuleError
from rulelang.limits import Limits
from rulelang.play import site
from rulelang.play.methods import PAGE_METHODS
from rulelang.play.opened import ChangedOnDisk, OpenedFile
from rulelang.play.scheduler import Scheduler
from rulelang.report.data import Data
from rulelang.service import Service

_LOOPBACK = "127.0.0.1"
#: A browser keeps drafts for each port apart, so the same one is taken whenever it is free.
USUAL_PORT = 8620
_PORTS_TRIED = 20
_TOO_LARGE = "These rules are past the `file_size` limit."
_HEADERS = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]


def listen(port: int | None) -> socket.socket:
    """On the port given, or else on the first free one from the usual port up."""
    if port is None:
        for usual in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED):
            try:
                return socket.create_server((_LOOPBACK, usual))
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
    return socket.create_server((_LOOPBACK, port or 0))


def serve(
    listener: socket.socket,
    start: str,
    opened: OpenedFile | None,
    limits: Limits,
    announce: Callable[[str], None],
) -> NoReturn:
    """Runs until interrupted. Call it on the main thread."""
    scheduler, port = Scheduler(), listener.getsockname()[1]
    routes, path = _Workbench(scheduler, start, None, limits).routes(), ""
    if opened:
        # Any account on this computer can reach the port, but only this one is told the path.
        path = f"/{secrets.token_urlsafe(12)}"
        routes.insert(0, Mount(path, routes=_Workbench(scheduler, start, opened, limits).routes()))
    app = Starlette(
        routes=routes,
        middleware=[Middleware(_OwnPagesOnly, port=port)],
        exception_handlers={RuleError: _unreadable, ClientDisconnect: _unwanted},
    )
    config = uvicorn.Config(
        app, log_level="error", lifespan="off", ws="none", proxy_headers=False, headers=_HEADERS
    )
    # Without this, the second piece of each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # The server's thread waits this long, many times a request, while a question is worked out.
    sys.setswitchinterval(0.0005)
    threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True).start()
    announce(f"http://{_LOOPBACK}:{port}{path}/")
    scheduler.work()


class _OwnPagesOnly:
    """Another site can't use a browser to reach us, even by pointing its own name at loopback."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        only_reads = origin is None and scope["method"] in ("GET", "HEAD")
        if host in self.hosts and (only_reads or origin == f"http://{host}"):
            await self.app(scope, receive, send)
        else:
            refusal = PlainTextResponse("The workbench answers only its own page.", 403)
            await refusal(scope, receive, send)


class _Workbench:
    def __init__(
        self, scheduler: Scheduler, start: str, opened: OpenedFile | None, limits: Limits
    ) -> None:
        self.scheduler, self.start, self.opened = scheduler, start, opened
        self.service = Service(limits, opened.find_base if opened else None, PAGE_METHODS)
        self.files = site.page_files()
        self.last_read = 0

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/", self.page_file),
            Route("/ask", self.ask, methods=["POST"]),
            Route("/file", self.file, methods=["GET", "PUT"]),
            Route(f"/{site.MANIFEST}", self.manifest),
            Route("/{name}", self.page_file),
            Route("/{earlier}/", self.to_the_drafts),
            Route("/{earlier}/file", self.out_of_date, methods=["GET", "PUT"]),
            Route("/{earlier}/ask", self.out_of_date, methods=["POST"]),
        ]

    async def page_file(self, request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in self.files:
            raise HTTPException(404)
        return Response(self.files[name], media_type=site.MEDIA_TYPES[PurePath(name).suffix])

    async def to_the_drafts(self, request: Request) -> Response:
        """The page there can't reach the file, but has its draft, and says what happened."""
        return RedirectResponse("/?earlier-run")

    async def out_of_date(self, request: Request) -> Response:
        return PlainTextResponse(
            "This address is from an earlier run. Open the one that `rulelang play` printed "
            "this time: your draft will be there.",
            404,
        )

    async def manifest(self, request: Request) -> Response:
        file = None
        if opened := self.opened:
            file = {"name": opened.name, "identity": opened.identity, **opened.snapshot()}
        # In ASCII, since a file's name may not be Unicode.
        return Response(json.dumps(site.manifest(self.start, file)), media_type="application/json")

    async def ask(self, request: Request) -> Response:
        """A page withdraws its question by closing the connection."""
        line = await self._body(request)
        answer = asyncio.wrap_future(self.scheduler.submit(lambda: self.service.answer(line)))
        withdrawn = asyncio.ensure_future(request.receive())
        await asyncio.wait((answer, withdrawn), return_when=asyncio.FIRST_COMPLETED)
        withdrawn.cancel()
        if answer.cancel():
            raise ClientDisconnect
        return Response(answer.result(), media_type="application/json")

    async def file(self, request: Request) -> Response:
        if not self.opened:
            raise HTTPException(404)
        if request.method != "PUT":
            return self._dated(request, self.opened.snapshot())
        try:
            text = (await self._body(request)).decode()
            if len(text) > self.opened.limits.file_size:
                raise HTTPException(413, _TOO_LARGE)
            version = self.opened.save(text, request.headers.get("if-match"))
            return self._dated(request, {"version": version})
        except ChangedOnDisk:
            return self._dated(request, self.opened.snapshot(), 412)
        except UnicodeDecodeError:
            raise HTTPException(400, "The text isn't UTF-8.") from None
        except OSError as error:
            raise HTTPException(409, f"{os.strerror(error.errno or errno.EIO)}.") from None

    def _dated(self, request: Request, found: Data, status: int = 200) -> Response:
        """Later than every other reply, and than what the page knew, even from an earlier run."""
        known = 0
        with suppress(ValueError):
            known = int(request.headers.get("read-after", ""))
        self.last_read = max(self.last_read, known) + 1
        return JSONResponse(found | {"readAt": self.last_read}, status)

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self.service.longest_line:
                raise HTTPException(413, _TOO_LARGE)
        return bytes(body)


async def _unreadable(request: Request, error: Exception) -> Response:
    assert isinstance(error, RuleError)
    return PlainTextResponse(error.diagnostics[0].message.encode(errors="replace"), 409)


async def _unwanted(request: Request, error: Exception) -> Response:
    return Response(status_code=204)
