"""What each method answers."""

import random

from rulelang.analysis.examples import run_examples
from rulelang.diagnostics import Diagnostic, RuleError, Source
from rulelang.engine.pipeline import DEFAULT_ROUNDS, Pipeline
from rulelang.engine.ruleset import Ruleset
from rulelang.engine.schema import slots_schema
from rulelang.loader import SUFFIX, bundled, bundled_source
from rulelang.report import data
from rulelang.report.data import Data
from rulelang.service.requests import Method, RequestError, bad_request
from rulelang.service.shelf import Shelf, base_name
from rulelang.syntax.highlight import highlight


def _list(shelf: Shelf, request: Data) -> Data:
    return {"rulesets": [_summary(shelf.ruleset({"ruleset": name})) for name in bundled()]}


def _summary(ruleset: Ruleset) -> Data:
    return {
        "ruleset": ruleset.name,
        "title": ruleset.title,
        "about": list(ruleset.program.book.about),
        "procedures": list(ruleset),
    }


def _pipeline(shelf: Shelf, request: Data) -> Pipeline:
    ruleset, name = shelf.ruleset(request), request.get("procedure")
    return ruleset.default if name is None else ruleset[name]


def _schema(shelf: Shelf, request: Data) -> Data:
    pipeline = _pipeline(shelf, request)
    ruleset, procedure = pipeline.ruleset, pipeline.procedure
    bases = (document.span.source for document in ruleset.documents[:-1])
    return _summary(ruleset) | {
        "procedure": pipeline.name,
        "inputs": pipeline.schema(),
        "options": slots_schema(ruleset.setting, ruleset.program.options.values(), "options"),
        "outputs": slots_schema(ruleset.setting, pipeline.outputs.values(), "outputs"),
        "rolls": [name for name, roll in procedure.fixable.items() if roll.name != "invoke"],
        "endings": [ending.label for ending in procedure.endings],
        "bases": {base_name(base.name): base.text for base in bases if not _is_bundled(base)},
        "warnings": [warning.to_data() for warning in ruleset.warnings],
    }


def _is_bundled(source: Source) -> bool:
    name = source.name.removesuffix(SUFFIX)
    return name in bundled() and source.text == bundled_source(name).text


def _check(shelf: Shelf, request: Data) -> Data:
    """Mistakes in the rules are what was asked for, so they are a result and not an error."""
    diagnostics: list[Diagnostic] = []
    examples = []
    try:
        ruleset = shelf.ruleset(request)
        diagnostics += ruleset.warnings
        for verdict in run_examples(ruleset):
            diagnostics += verdict.diagnostics
            examples.append(
                {
                    "title": verdict.title,
                    "line": verdict.span.line,
                    "passed": verdict.passed,
                    "diagnostics": [diagnostic.to_data() for diagnostic in verdict.diagnostics],
                }
            )
    except RequestError:
        raise
    except RuleError as error:
        diagnostics += error.diagnostics
    return {
        "passed": all(diagnostic.severity != "error" for diagnostic in diagnostics),
        "diagnostics": [diagnostic.to_data() for diagnostic in diagnostics],
        "examples": examples,
    }


def _resolve(shelf: Shelf, request: Data) -> Data:
    pipeline, inputs = _pipeline(shelf, request), request.get("inputs")
    seed = data.new_seed() if request.get("seed") is None else request["seed"]
    explanation = pipeline.explain(inputs, request.get("rolled"), random.Random(seed))
    return (
        data.explanation_data(explanation, seed)
        | {"short": explanation.short()}
        | data.question_data(pipeline, inputs)
    )


def _odds(shelf: Shelf, request: Data) -> Data:
    pipeline, inputs = _pipeline(shelf, request), request.get("inputs")
    odds = pipeline.odds(inputs, request.get("of") or None, request.get("rolled"))
    return {"results": [data.question_data(pipeline, inputs) | data.odds_data(odds)]}


def _fight(shelf: Shelf, request: Data) -> Data:
    pipeline, inputs = _pipeline(shelf, request), request.get("inputs")
    rounds = DEFAULT_ROUNDS if request.get("rounds") is None else request["rounds"]
    fight = pipeline.fight(inputs, rounds, request.get("rolled"))
    return {"results": [data.question_data(pipeline, inputs) | data.fight_data(fight)]}


def _highlight(shelf: Shelf, request: Data) -> Data:
    if request.get("text") is None:
        raise bad_request("`highlight` needs `text`.")
    return {"spans": highlight(request["text"], shelf.limits)}


_RULES = ("ruleset", "text", "name", "bases")
_PROCEDURE = (*_RULES, "options", "procedure")
_QUESTION = (*_PROCEDURE, "inputs", "rolled")
METHODS = {
    "list": Method(_list, ()),
    "schema": Method(_schema, _PROCEDURE),
    "check": Method(_check, _RULES),
    "resolve": Method(_resolve, (*_QUESTION, "seed")),
    "odds": Method(_odds, (*_QUESTION, "of")),
    "fight": Method(_fight, (*_QUESTION, "rounds")),
    "highlight": Method(_highlight, ("text",)),
}
