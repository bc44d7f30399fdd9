"""The `import` method, for a table that is pasted or dropped on a page."""

from base64 import b64decode

from attrs import fields_dict

from rulelang.importing.job import Options
from rulelang.report.data import Data
from rulelang.service.cache import RulesetCache
from rulelang.service.requests import Method, bad_request

_OPTIONS = tuple(fields_dict(Options))


def _import(cache: RulesetCache, request: Data) -> Data:
    from rulelang.importing.importer import import_table  # few sessions need it

    content, encoded = request.get("content"), request.get("base64")
    if (content is None) == (encoded is None):
        raise bad_request(
            "`import` needs either `content` or `base64`.",
            "`content` holds a table's text, and `base64` a file's bytes.",
        )
    try:
        data: str | bytes = (
            content if content is not None else b64decode(encoded or "", validate=True)
        )
    except ValueError:
        raise bad_request("`base64` must be a file's bytes in Base64, on one line.") from None
    has_rules = request.get("ruleset") is not None or request.get("text") is not None
    into = cache.ruleset(request) if has_rules else None
    options = Options(**{key: request[key] for key in _OPTIONS if request.get(key) is not None})
    imported = import_table(request.get("file") or "<table>", data, options, cache.limits, into)
    return {"text": imported.text, "guesses": list(imported.guesses)}


IMPORT = Method(
    _import, ("content", "base64", "file", *_OPTIONS, "ruleset", "text", "name", "bases")
)
