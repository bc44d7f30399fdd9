"""`rulelang serve`"""

import sys
import threading
from collections.abc import Iterator
from typing import BinaryIO

import click

from rulelang.cli import arguments
from rulelang.limits import Limits
from rulelang.report.data import Data
from rulelang.service import Service
from rulelang.service.background import Background
from rulelang.service.methods import METHODS
from rulelang.service.requests import Method, request_id

_CHUNK = 1 << 16


@click.command("serve")
@arguments.limit_option
def command(limits: Limits) -> None:
    """Answer JSON Lines requests, for hosts in other languages.

    Each line of standard input is a request, and gets one line of standard output. There is a
    method for each command that answers a question or rewrites rules. No request can read a file.

    \b
      echo '{"method": "resolve", "ruleset": "armor-value"}' | rulelang serve
    """
    replies, lock = sys.stdout.buffer, threading.Lock()

    def send(reply: str) -> None:
        with lock:
            replies.write(reply.encode("ascii") + b"\n")
            replies.flush()

    def cancel(cache: object, request: Data) -> Data:
        return {"cancelled": background.cancel(request_id(request, "request"))}

    background = Background(limits, send)
    service = Service(limits, methods=METHODS | {"cancel": Method(cancel, ("request",))})
    try:
        for line in _lines(sys.stdin.buffer, service.longest_line):
            if reply := service.answer(line, background.submit):
                send(reply)
        background.wait()
    finally:
        background.stop()


def _lines(stream: BinaryIO, longest: int) -> Iterator[bytes]:
    """Each line that isn't blank. Only the start of an overlong one is kept."""
    while line := stream.readline(longest + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(_CHUNK)
        if len(line) > longest or not line.isspace():
            yield line
