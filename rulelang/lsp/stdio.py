"""Connects the server to standard input and output."""

import asyncio
import os
import sys
import threading
from contextlib import suppress

from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer


def serve(server: LanguageServer) -> None:
    """Pygls's own `start_io` waits for one more line of input after Ctrl-C."""
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    with suppress(BrokenPipeError, asyncio.IncompleteReadError):  # the editor has gone
        asyncio.run(_listen(server))


async def _listen(server: LanguageServer) -> None:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    descriptor = sys.stdin.fileno()

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while data := os.read(descriptor, 1 << 16):
                    loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=read, daemon=True).start()
    on_error = server.report_server_error
    await run_async(threading.Event(), reader, server.protocol, error_handler=on_error)
