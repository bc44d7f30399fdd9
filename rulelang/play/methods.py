"""What the page can ask: all that `serve` answers, its cards, and what its editor needs.

An exported site runs this too, so it does no I/O.
"""

from contextlib import suppress

from rulelang.diagnostics import Diagnostic, RuleError, Source
from rulelang.loader import RecordingFinder, load_source
from rulelang.play.cards import CARDS
from rulelang.report.data import Data
from rulelang.service.cache import UNNAMED, RulesetCache
from rulelang.service.methods import METHODS
from rulelang.service.requests import Method, bad_request
from rulelang.upgrade import advice_after, upgrade


def _source(request: Data) -> Source:
    if request.get("text") is None:
        raise bad_request(f"`{request['method']}` needs `text`.")
    return Source(request.get("name") or UNNAMED, request["text"])


def _bases(cache: RulesetCache, request: Data) -> Data:
    """The files that the rules extend, mistakes or not, and the one that can't be found."""
    source, finder = _source(request), RecordingFinder(cache.finder(request))
    with suppress(RuleError):
        load_source(source.name, source, finder, cache.limits)
    return {"bases": finder.texts, "missing": finder.missing}


def _upgrade(cache: RulesetCache, request: Data) -> Data:
    source = _source(request)
    done = upgrade(source.name, source, cache.finder(request), cache.limits)
    return {
        "text": done.source.text,
        "bases": {name: base.text for name, base in done.bases.items()},
        "changes": [_change(problem) for problem in done.mended],
    }


def _change(problem: Diagnostic) -> Data:
    assert problem.upgrade
    place = problem.upgrade.edits[0].span
    return {
        "file": place.source.name,
        "line": place.line,
        "message": problem.message,
        "done": problem.upgrade.title,
        "advice": advice_after(problem),
    }


_RULES = ("text", "name", "bases")
_EDITING = {"bases": Method(_bases, _RULES), "upgrade": Method(_upgrade, _RULES)}
PAGE_METHODS = METHODS | CARDS | _EDITING
