"""What the page can ask: all that `serve` answers, its cards, and what its editor needs.

An exported site runs this too, so it does no I/O.
"""

from contextlib import suppress

from rulelang.diagnostics import Diagnostic, Fault, RuleError, Source
from rulelang.loader import load_source, path_from
from rulelang.play.cards import CARDS
from rulelang.report.data import Data
from rulelang.service.cache import UNNAMED, RulesetCache
from rulelang.service.methods import METHODS
from rulelang.service.requests import Method, bad_request
from rulelang.upgrade import upgrade


def _source(request: Data) -> Source:
    if request.get("text") is None:
        raise bad_request(f"`{request['method']}` needs `text`.")
    return Source(request.get("name") or UNNAMED, request["text"])


def _bases(cache: RulesetCache, request: Data) -> Data:
    """The files that the rules extend, mistakes or not, and the one that can't be found."""
    source, find_base = _source(request), cache.finder(request)
    found: Data = {"bases": {}, "missing": None}

    def find_and_record(target: str, extender: Source) -> Source:
        try:
            base = find_base(target, extender)
        except Fault:
            found["missing"] = path_from(extender, target)
            raise
        found["bases"][base.name] = base.text
        return base

    with suppress(RuleError):
        load_source(source.name, source, find_and_record, cache.limits)
    return found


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
    place, likeliest = problem.upgrade.edits[0].span, problem.fixes[0]
    return {
        "file": place.source.name,
        "line": place.line,
        "message": problem.message,
        "done": problem.upgrade.title,
        "advice": (
            problem.hint if likeliest.keeps_figures else f"More likely meant: {likeliest.title}."
        ),
    }


_RULES = ("text", "name", "bases")
_EDITING = {"bases": Method(_bases, _RULES), "upgrade": Method(_upgrade, _RULES)}
PAGE_METHODS = METHODS | CARDS | _EDITING
