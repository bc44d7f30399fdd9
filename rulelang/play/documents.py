"""The commands' own documents, for the page to draw, copy or print.

A reply has the `document` as data, the same as `markdown`, and its table as `csv`.
The larger parts are imported when first asked for, since an exported page compiles what it imports.
"""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from attrs import evolve

from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.grids import with_shown
from rulelang.analysis.balance.sweep import Sweep
from rulelang.analysis.resolution import resolve, tell
from rulelang.analysis.review import review
from rulelang.report.balance.view import View, heading
from rulelang.report.data import Data
from rulelang.report.document import blocks
from rulelang.report.document.blocks import Bullets, InlineList, Paragraph, Section, Table, plain
from rulelang.report.document.csv import as_csv
from rulelang.report.document.data import as_data
from rulelang.report.document.html import as_html
from rulelang.report.document.markdown import as_markdown
from rulelang.report.numbers import ROUNDED
from rulelang.report.terms import setting_label
from rulelang.service.cache import RulesetCache
from rulelang.service.methods import METHODS, ask_fight, ask_odds, ask_sweep, sweep_of
from rulelang.service.requests import Method, RequestError, bad_request

#: The page's policy allows no style inside a document.
HANDOUT_STYLE = "handout.css"
_PLACE = re.compile(r"(?:(?P<file>.*?):)??(?P<line>[0-9]{1,9})(?::[0-9]+)?")


def option_labels(sweep: Sweep, request: Data) -> list[str]:
    """A request keeps its options apart from its inputs, so a sweep doesn't name them."""
    options, varied = request.get("options") or {}, request.get("by") or ()
    steady = (pair for pair in options.items() if pair[0] not in varied)
    return [setting_label(sweep.pipelines[0], *pair) for pair in steady]


def _reply(document: Section, table: Table) -> Data:
    csv = as_csv(table, exact=False, simulation=None)
    return {"document": as_data(document), "markdown": as_markdown(document, 2), "csv": csv}


def _with_options(document: Section, sweep: Sweep, request: Data) -> Section:
    labels = [[label] for label in option_labels(sweep, request)]
    return evolve(document, blocks=[*[InlineList(labels)] * bool(labels), *document.blocks])


def _answer(answers: Answers[Any], request: Data) -> Data:
    view = View(answers, of=request.get("of") or ())
    if answers.goal and not view.compares:
        from rulelang.report.balance.tactics import play_sections

        document = view.framed(play_sections(answers, is_whole=True), view.notes())
    else:
        document = view.document(with_hints=False)
    table = view.table(exact=False)
    if answers.simulated:  # with its margin, an estimate can't pass for an exact figure
        table = evolve(table, rows=[list(map(ROUNDED, row)) for row in table.rows])
    return _reply(_with_options(document, answers.sweep, request), table)


def _odds(cache: RulesetCache, request: Data) -> Data:
    return _answer(ask_odds(cache, request, to_draw=True), request)


def _fight(cache: RulesetCache, request: Data) -> Data:
    return _answer(ask_fight(cache, request, to_draw=True), request)


def _grid(cache: RulesetCache, request: Data) -> Data:
    return _answer(ask_sweep(cache, request, to_draw=True), request)


def _trace(cache: RulesetCache, request: Data) -> Data:
    sweep = sweep_of(cache, request)
    run = resolve(sweep.only_case(), request.get("seed")).explanation
    rows = [(e.step, e.text, e.why) for e in run.trace if e.kind != "step"]
    table, (title, lead) = Table(["step", "what happened", "why"], rows), heading(sweep)
    document = Section(title, [*lead, table, InlineList([[each] for each in run.results])])
    return _reply(_with_options(document, sweep, request), table)


def _story(cache: RulesetCache, request: Data) -> Data:
    from rulelang.report.balance.story import story_document

    sweep = sweep_of(cache, request)
    story = tell(sweep.only_case(), request.get("seed"), request.get("rounds"))
    document = _with_options(story_document(sweep, story, with_hints=False), sweep, request)
    return _reply(document, Table(["when", "what happened"], list(_lines(document, ""))))


def _lines(block: blocks.Block, title: str) -> Iterator[tuple[str, str]]:
    """Each paragraph and item, after the title that it is under."""
    if isinstance(block, Section):
        yield from [(block.title, "")] * (not block.blocks)
        for inner in block.blocks:
            yield from _lines(inner, block.title)
    elif isinstance(block, Bullets):
        yield from ((title, plain(item.words)) for item in block.items)
    elif isinstance(block, Paragraph):
        yield title, plain(block.words)


def _examples(cache: RulesetCache, request: Data) -> Data:
    verdicts = review(lambda: cache.ruleset(request), (RequestError,)).verdicts
    rows = [(each.title, "passed" if each.passed else "failed") for each in verdicts]
    table = Table(["example", "verdict"], rows)
    return _reply(Section(f"{cache.ruleset(request).title}: examples", [table]), table)


def _audit(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.audit.run import audit
    from rulelang.report.audit.page import audit_page

    rules = cache.ruleset(request | {"options": None})
    found = audit(rules, request.get("options"), cost=request.get("cost"))
    document = audit_page(found, shows_all=True, with_hints=False)
    items = (item for each in document.blocks if isinstance(each, Bullets) for item in each.items)
    rows = [(*plain(item.words).split(": ", 1), item.command) for item in items if item.command]
    return _reply(document, Table(["code", "finding", "command"], rows))


def _finding(cache: RulesetCache, request: Data) -> Data:
    """What a finding's `command` prints; or for a rule that does nothing, its `place`."""
    try:
        _, verb, _, *rest = shlex.split(request.get("command") or "")
    except ValueError:
        verb = ""
    if verb == "diff" and (found := _PLACE.fullmatch("".join(rest[-1:]))):
        return {"place": {"file": found["file"] or request.get("name"), "line": int(found["line"])}}
    if verb not in ("odds", "fight"):
        raise bad_request("`command` must be that of a finding.")
    words, given = iter(rest), dict[str, list[str]]()
    for word in words:
        flag, value = (word, next(words, "")) if word.startswith("-") else ("", word)
        given.setdefault(flag, []).append(value)

    def pairs(flag: str) -> dict[str, str]:
        return dict(each.partition("=")[::2] for each in given.get(flag, ()))

    asked: Data = request | {
        "procedure": "".join(given.get("-p", ())) or None,
        "when": "".join(given.get("--when", ())) or None,
        "of": [name for names in given.get("--of", ()) for name in names.split(",")],
        "by": {key: values or None for key, values in pairs("--by").items()},
        "inputs": {},
        "options": {},
    }
    pipeline = cache.pipeline(asked)
    for key, value in pairs("").items():
        slot = pipeline.setting(key)
        asked["options" if slot and slot.role == "option" else "inputs"][key] = value
    answers: Answers[Any] = (ask_odds if verb == "odds" else ask_fight)(cache, asked, to_draw=True)
    return _answer(with_shown(answers, given.get("--show", ())), asked)


def _handout(cache: RulesetCache, request: Data) -> Data:
    from rulelang.report.handout.page import handout

    document = handout(cache.ruleset(request), brief=bool(request.get("brief")))
    return {
        "framed": as_html(document, HANDOUT_STYLE),
        "html": as_html(document),
        "markdown": as_markdown(document),
    }


_RULES = METHODS["check"].fields
DOCUMENTS = {
    "odds_document": Method(_odds, METHODS["odds"].fields),
    "fight_document": Method(_fight, METHODS["fight"].fields),
    "grid_document": Method(_grid, METHODS["sweep"].fields),
    "trace_document": Method(_trace, METHODS["resolve"].fields),
    "story_document": Method(_story, METHODS["tell"].fields),
    "examples_document": Method(_examples, _RULES),
    "audit_document": Method(_audit, (*_RULES, "options", "cost")),
    "finding_document": Method(_finding, (*_RULES, "command")),
    "handout": Method(_handout, (*_RULES, "options", "brief")),
}
