"""`rulelang serve`"""

import sys
from collections.abc import Iterator
from typing import BinaryIO

import click

from rulelang.cli import arguments
from rulelang.limits import Limits
from rulelang.service import Service

_CHUNK = 1 << 16


@click.command("serve")
@arguments.limit_option
def command(limits: Limits) -> None:
    """Answer JSON Lines requests, for hosts in other languages.

    Each line of standard input is a request, and gets one line of standard output. The methods are
    list, schema, check, resolve, tell, odds, fight, sweep, audit, highlight and import. No request
    can read a file.

    \b
      echo '{"method": "resolve", "ruleset": "armor-value"}' | rulelang serve
    """
    service = Service(limits)
    replies = sys.stdout.buffer
    for line in _lines(sys.stdin.buffer, service.longest_line):
        replies.write(service.answer(line).encode("ascii") + b"\n")
        replies.flush()


def _lines(stream: BinaryIO, longest: int) -> Iterator[bytes]:
    """Each line that isn't blank. Only the start of an overlong one is kept."""
    while line := stream.readline(longest + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(_CHUNK)
        if len(line) > longest or not line.isspace():
            yield line
