"""Requests to replies, with no I/O: the one way in for `serve` and for both workbench pages."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from rulelang.diagnostics import Diagnostic, LimitError, RefusedError, RuleError
from rulelang.limits import Limits
from rulelang.loader import FindBase
from rulelang.names import shorten
from rulelang.report.data import Data
from rulelang.service.cache import RulesetCache
from rulelang.service.decimals import with_decimals
from rulelang.service.methods import METHODS
from rulelang.service.requests import (
    Method,
    RequestError,
    bad_request,
    lowered,
    request_id,
    validated,
)

#: JSON may write one character as two `\u` escapes.
_MOST_BYTES_A_CHARACTER = 12
_ROOM_FOR_INPUTS = 1_000_000


class Service:
    """Answers one request at a time, and keeps only the last few rulesets between them.

    No request can reach a file, unless the host passes a `find_base` that does.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        find_base: FindBase | None = None,
        methods: Mapping[str, Method] = METHODS,
    ) -> None:
        limits = limits or Limits()
        self._cache, self._methods = RulesetCache(limits, find_base), methods
        #: In bytes. A reader needn't keep more of a line than this and one byte.
        self.longest_line = limits.file_size * _MOST_BYTES_A_CHARACTER + _ROOM_FOR_INPUTS

    def answer(self, line: bytes, defer: Callable[[Data, bytes], None] | None = None) -> str:
        """One line of JSON in ASCII, without its line break, whatever the request holds.

        Given `defer`, a `background` request is passed to that, and has no line yet.
        """
        identity = None
        try:
            request = self._parsed(line)
            identity = request_id(request)
            method, cache = validated(request, self._methods), self._cache
            if defer and request.get("background") and request["method"] != "cancel":
                defer(request, line)
                return ""
            if request.get("limits"):
                cache = cache.under(lowered(cache.limits, request["limits"]))
            result = method.run(cache, request)
            if request.get("decimals"):
                result = with_decimals(result)
            return json.dumps({"id": identity, "result": result})
        except RuleError as error:
            return json.dumps({"id": identity, "error": _error_data(error)})
        except Exception as error:  # one request's bad luck mustn't end the host's session
            diagnostic = Diagnostic(
                "internal-error",
                "Something went wrong inside rulelang.",
                hint="Please report it, with these rules and inputs.",
                notes=(shorten(f"{type(error).__name__}: {error}", 300),),
            )
            return failure_line(identity, "internal", diagnostic)

    def _parsed(self, line: bytes) -> Data:
        if len(line) > self.longest_line:
            raise bad_request(
                f"This line is longer than {self.longest_line:,} bytes.",
                "The `file_size` limit sets how long a request may be.",
            )
        try:
            request = json.loads(line.decode("utf-8-sig"), parse_constant=_refuse_constant)
        except UnicodeDecodeError as error:
            raise bad_request(f"This line isn't UTF-8, from byte {error.start + 1}.") from None
        except json.JSONDecodeError as error:
            raise bad_request(
                f"This line isn't JSON: {error.msg.removesuffix(' at').lower()}, "
                f"at character {error.pos + 1}.",
                "Write each request as one JSON object on one line.",
            ) from None
        except ValueError:
            raise bad_request("This line has a number with too many digits.") from None
        except RecursionError:
            raise bad_request("This line has too many brackets inside one another.") from None
        if not isinstance(request, dict):
            raise bad_request("A request must be a JSON object.", 'Try {"method": "list"}.')
        return request


def failure_line(identity: object, kind: str, diagnostic: Diagnostic) -> str:
    failure = {"kind": kind, "diagnostics": [diagnostic.to_data()]}
    return json.dumps({"id": identity, "error": failure})


def _refuse_constant(word: str) -> NoReturn:
    raise bad_request(f"This line isn't JSON: `{word}` is no number.")


def _error_data(error: RuleError) -> Data:
    about: dict[str, Any] = {"kind": "rules"}
    if isinstance(error, LimitError):
        about = {"kind": "limit", "limit": error.limit}
    elif isinstance(error, RefusedError):
        about = {"kind": "refused"}
    elif isinstance(error, RequestError):
        about = {"kind": "request"}
    return about | {"diagnostics": [diagnostic.to_data() for diagnostic in error.diagnostics]}
