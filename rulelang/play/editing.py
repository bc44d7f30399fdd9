"""What the page's editor asks: how to begin, complete, upgrade and add to a file.

Each imports its own code, since an exported page compiles what it imports.
"""

from contextlib import suppress
from importlib import resources

from rulelang.diagnostics import Diagnostic, RuleError, Source
from rulelang.loader import RecordingFinder, load_source
from rulelang.report.data import Data
from rulelang.service.cache import UNNAMED, RulesetCache
from rulelang.service.methods import METHODS
from rulelang.service.requests import Method, bad_request
from rulelang.upgrade import advice_after, upgrade

_RULES = ("text", "name", "bases")
_STARTER = resources.files("rulelang.play") / "page" / "starter.rules"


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


def _complete(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.editing.analysis import Analysis
    from rulelang.analysis.editing.completion import completions_at

    source = _source(request)
    analysis = Analysis(source, cache.finder(request), cache.limits)
    at = min(request.get("at") or 0, len(source.text))
    start, found = completions_at(analysis, at, request.get("bases") or ())
    return {"typed": source.text[start:at], "completions": [each._asdict() for each in found]}


def _cheat_sheet(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.editing.cheat_sheet import cheat_sheet

    return {"topics": [topic._asdict() for topic in cheat_sheet()]}


def _begin(cache: RulesetCache, request: Data) -> Data:
    """A house rule over `start`, or a copy of `text`, or else the starter, under this `title`."""
    from rulelang.analysis.editing.starters import house_rules, retitled

    name, title = request.get("name") or UNNAMED, request.get("title") or ""
    if base := request.get("start"):
        return {"text": house_rules(name, title, base, cache.finder(request), cache.limits)}
    if (text := request.get("text")) is None:
        text = _STARTER.read_text("utf-8")
    return {"text": retitled(Source(name, text), title, cache.limits)}


def _add_table(cache: RulesetCache, request: Data) -> Data:
    """As `import`. `joined` is the rules with the table in them, or null if they wouldn't load.

    It is fitted to the rules unless it makes a kind that they lack, or a lookup table.
    """
    from rulelang.analysis.editing.additions import with_addition

    source, kind = _source(request), request.get("kind")
    kinds = cache.ruleset(request).program.kinds
    is_fitted = not request.get("lookup") and (kind in kinds if kind else bool(kinds))
    found = METHODS["import"].run(cache, request if is_fitted else request | {"text": None})
    joined = with_addition(source, found["text"], cache.limits)
    try:
        cache.ruleset(request | {"text": joined})
    except RuleError:
        if not is_fitted:
            raise
        return found | {"joined": None}
    return found | {"joined": joined}


EDITING = {
    "bases": Method(_bases, _RULES),
    "upgrade": Method(_upgrade, _RULES),
    "complete": Method(_complete, (*_RULES, "at")),
    "cheat_sheet": Method(_cheat_sheet, ()),
    "begin": Method(_begin, (*_RULES, "title", "start")),
    "add_table": Method(_add_table, METHODS["import"].fields),
}
