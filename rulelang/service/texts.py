"""The methods that are about a file's text. Those that few sessions need import late."""

from rulelang.analysis.balance.goals import Goal
from rulelang.diagnostics import Diagnostic, Source
from rulelang.names import name_key
from rulelang.report.data import Data
from rulelang.service.cache import UNNAMED, RulesetCache
from rulelang.service.requests import GOAL, RULES, Method, bad_request, check_fields
from rulelang.syntax.style.highlight import highlight
from rulelang.upgrade import advice_after, upgrade


def source_of(request: Data) -> Source:
    if request.get("text") is None:
        raise bad_request(f"`{request['method']}` needs `text`.")
    return Source(request.get("name") or UNNAMED, request["text"])


def _highlight(cache: RulesetCache, request: Data) -> Data:
    return {"spans": highlight(source_of(request).text, cache.limits)}


def _fmt(cache: RulesetCache, request: Data) -> Data:
    from rulelang.syntax.style.formatter import format_source

    return {"text": format_source(source_of(request), cache.limits)}


def _upgrade(cache: RulesetCache, request: Data) -> Data:
    source = source_of(request)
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


def _new(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.editing.starters import house_rules, retitled, starter
    from rulelang.syntax.style.formatter import format_source

    name, title, limits = request.get("name") or UNNAMED, request.get("title"), cache.limits
    base, has_rules = request.get("extends"), request.get("ruleset") or request.get("text")
    if not title or (base and has_rules):
        raise bad_request("`new` needs a `title`, and may have either `extends` or rules to copy.")
    if has_rules:
        text = retitled(cache.ruleset(request).documents[-1].span.source, title, limits)
    elif base:
        text = house_rules(name, title, base, cache.finder(request), limits)
    else:
        text = starter(title)
    return {"text": format_source(Source(name, text), limits)}


def _show(cache: RulesetCache, request: Data) -> Data:
    from rulelang.report.document.html import as_html
    from rulelang.report.document.markdown import as_markdown
    from rulelang.report.handout.page import handout

    brief = bool(request.get("brief"))
    document = handout(cache.ruleset(request), request.get("procedure"), brief=brief)
    return {"markdown": as_markdown(document), "html": as_html(document)}


def _diff(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.audit.changes import with_findings
    from rulelang.analysis.diff.compare import compare
    from rulelang.analysis.diff.question import DiffQuestion
    from rulelang.analysis.diff.settings import with_decisions
    from rulelang.report.diff.data import diff_data
    from rulelang.report.diff.page import diff_document
    from rulelang.report.document.markdown import as_markdown

    sides = [request.get("old"), request.get("new")]
    if not all(sides):
        raise bad_request("`diff` needs `old` and `new`.", 'Try "old": {"ruleset": "armor-die"}.')
    for side in filter(None, sides):
        check_fields(side, "A side of `diff`", RULES)
    old, new = map(cache.ruleset, filter(None, sides))
    by_key = new.instance.reader.by_key
    settings = by_key((request.get("options") or {}) | (request.get("inputs") or {}), "settings")
    settings = with_decisions(settings, by_key(request.get("chosen"), "fixed decisions"))
    goal, of = Goal.of(*map(request.get, GOAL)), list(map(name_key, request.get("of") or ()))
    question = DiffQuestion(settings, request.get("procedure"), goal, of)
    question.check([(old, new)])
    diff = with_findings(compare(old, new, question), old, new, request.get("audit"))
    return diff_data(diff) | {"markdown": as_markdown(diff_document(diff), 2)}


_COMPARED = ("options", "inputs", "procedure", "chosen", "of", "audit", "decimals", *GOAL)
TEXTS = {
    "highlight": Method(_highlight, ("text",)),
    "show": Method(_show, (*RULES, "options", "procedure", "brief")),
    "diff": Method(_diff, ("old", "new", *_COMPARED)),
    "fmt": Method(_fmt, ("text", "name")),
    "upgrade": Method(_upgrade, ("text", "name", "bases")),
    "new": Method(_new, (*RULES, "title", "extends")),
}
