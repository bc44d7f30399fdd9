"""What the page's editor asks: how to begin, complete and add to a file.

Each imports its own code, since an exported page compiles what it imports.
"""

from contextlib import suppress
from importlib import resources

from rulelang.diagnostics import RuleError, Source
from rulelang.loader import RecordingFinder, load_source
from rulelang.report.data import Data
from rulelang.service.cache import UNNAMED, RulesetCache
from rulelang.service.methods import METHODS
from rulelang.service.requests import Method
from rulelang.service.texts import source_of

_RULES = ("text", "name", "bases")
_STARTER = resources.files("rulelang.play") / "page" / "starter.rules"


def _bases(cache: RulesetCache, request: Data) -> Data:
    """The files that the rules extend, mistakes or not, and the one that can't be found."""
    source, finder = source_of(request), RecordingFinder(cache.finder(request))
    with suppress(RuleError):
        load_source(source.name, source, finder, cache.limits)
    return {"bases": finder.texts, "missing": finder.missing}


def _complete(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.editing.analysis import Analysis
    from rulelang.analysis.editing.completion import completions_at

    source = source_of(request)
    analysis = Analysis(source, cache.finder(request), cache.limits)
    at = min(request.get("at") or 0, len(source.text))
    start, found = completions_at(analysis, at, request.get("bases") or ())
    return {"typed": source.text[start:at], "completions": [each._asdict() for each in found]}


def _cheat_sheet(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.editing.cheat_sheet import cheat_sheet

    return {"topics": [topic._asdict() for topic in cheat_sheet()]}


def _begin(cache: RulesetCache, request: Data) -> Data:
    """As `new`, but its starter has a battle, and the `text` to copy may have mistakes."""
    from rulelang.analysis.editing.starters import house_rules, retitled

    name, title = request.get("name") or UNNAMED, request.get("title") or ""
    if base := request.get("extends"):
        return {"text": house_rules(name, title, base, cache.finder(request), cache.limits)}
    if (text := request.get("text")) is None:
        text = _STARTER.read_text("utf-8")
    return {"text": retitled(Source(name, text), title, cache.limits)}


def _add_table(cache: RulesetCache, request: Data) -> Data:
    """As `import`. `joined` is the rules with the table in them, or null if they wouldn't load.

    It is fitted to the rules unless it makes a kind that they lack, or a lookup table.
    """
    from rulelang.analysis.editing.additions import with_addition

    source, kind = source_of(request), request.get("kind")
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
    "complete": Method(_complete, (*_RULES, "at")),
    "cheat_sheet": Method(_cheat_sheet, ()),
    "begin": Method(_begin, (*_RULES, "title", "extends")),
    "add_table": Method(_add_table, METHODS["import"].fields),
}
