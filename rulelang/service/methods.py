"""What each method answers."""

from typing import Any

from attrs import asdict

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.balance.odds_question import OddsQuestion
from rulelang.analysis.balance.simulation import Simulation
from rulelang.analysis.balance.statistics import MEAN, ZERO, Stat, read_stat
from rulelang.analysis.balance.sweep import Sweep
from rulelang.analysis.case import Case, Subject
from rulelang.analysis.resolution import resolve, seed_or_new, tell
from rulelang.analysis.review import review
from rulelang.diagnostics import Source, Span
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.api.schema import slots_schema
from rulelang.engine.values import to_json
from rulelang.limits import Meter
from rulelang.loader import SUFFIX, base_name, bundled, bundled_source
from rulelang.program.decisions import decisions_of
from rulelang.report.balance import results
from rulelang.report.data import (
    Data,
    asking_data,
    battle_data,
    resolution_data,
    review_data,
    story_data,
)
from rulelang.service.cache import RulesetCache
from rulelang.service.pasting import IMPORT
from rulelang.service.requests import GOAL, RULES, Method, RequestError, bad_request
from rulelang.service.texts import TEXTS
from rulelang.version import __version__

_MOST_STATS = 100
_FIGURES = {"mean": MEAN, "chance_of_zero": ZERO, "rounds": MEAN, "final": MEAN}
#: By whether the answer is drawn for a person.
_ARITHMETIC = {False: Arithmetic.FRACTIONS_FIRST, True: Arithmetic.ANY}


def _list(cache: RulesetCache, request: Data) -> Data:
    return {"rulesets": [_summary(cache.ruleset({"ruleset": name})) for name in bundled()]}


def _version(cache: RulesetCache, request: Data) -> Data:
    return {"version": __version__, "limits": asdict(cache.limits)}


def _entries(cache: RulesetCache, request: Data) -> Data:
    ruleset, kind = cache.ruleset(request), request.get("kind")
    if kind is None:
        raise bad_request("`entries` needs a `kind`.")
    return {"entries": to_json(ruleset.entries(kind))}


def _summary(ruleset: Ruleset) -> Data:
    return {
        "ruleset": ruleset.name,
        "title": ruleset.title,
        "about": list(ruleset.program.declared.about),
        "procedures": list(ruleset),
        "battles": list(ruleset.program.battles),
    }


def _schema(cache: RulesetCache, request: Data) -> Data:
    pipeline = cache.pipeline(request)
    ruleset, procedure = pipeline.ruleset, pipeline.procedure
    bases = (document.span.source for document in ruleset.documents[:-1])
    return (
        _summary(ruleset)
        | {
            "procedure": pipeline.name,
            "fingerprint": ruleset.fingerprint,
            "inputs": pipeline.schema(),
            "options": slots_schema(ruleset.instance, ruleset.program.options.values(), "options"),
            "outputs": slots_schema(ruleset.instance, pipeline.outputs.values(), "outputs"),
            "rolls": [name for name, roll in procedure.fixable.items() if roll.name != "invoke"],
            "endings": [ending.label for ending in procedure.endings],
            "decisions": [{"name": d.name, "chooser": d.chooser} for d in decisions_of(procedure)],
            "entries": {
                kind: {key: _place(entry.name.span) for key, entry in entries.items()}
                for kind, entries in ruleset.program.declared.entries.items()
            },
            "bases": {base_name(base.name): base.text for base in bases if not _is_bundled(base)},
            "warnings": [warning.to_data() for warning in ruleset.warnings],
        }
        | battle_data(pipeline)
    )


def _place(span: Span) -> Data:
    return {"file": span.source.name, "line": span.line, "column": span.column}


def _is_bundled(source: Source) -> bool:
    name = source.name.removesuffix(SUFFIX)
    return name in bundled() and source.text == bundled_source(name).text


def _check(cache: RulesetCache, request: Data) -> Data:
    """Mistakes in the rules are what was asked for, so they are a result and not an error."""
    return review_data(review(lambda: cache.ruleset(request), (RequestError,)))


def _start(cache: RulesetCache, request: Data) -> Data:
    case = case_of(cache, request)
    run = case.pipeline.start(**case.arguments, answers=request.get("answers") or ())
    return asking_data(case, run) | ({} if run.needs else {"short": run.result.short()})


def _resolve(cache: RulesetCache, request: Data) -> Data:
    if request.get("answers") is not None:
        if request.get("seed") is not None:
            raise bad_request("With `answers` no dice are rolled, so there is no use for a `seed`.")
        return _start(cache, request)
    run = resolve(case_of(cache, request), request.get("seed"))
    return resolution_data(run) | {"short": run.explanation.short()}


def _tell(cache: RulesetCache, request: Data) -> Data:
    return story_data(tell(case_of(cache, request), request.get("seed"), request.get("rounds")))


def _odds(cache: RulesetCache, request: Data) -> Data:
    return results.answers_data(ask_odds(cache, request))


def _fight(cache: RulesetCache, request: Data) -> Data:
    return results.answers_data(ask_fight(cache, request))


def _sweep(cache: RulesetCache, request: Data) -> Data:
    return results.sweep_data(ask_sweep(cache, request))


def _audit(cache: RulesetCache, request: Data) -> Data:
    from rulelang.analysis.audit.run import audit  # few sessions need it
    from rulelang.report.audit.data import audit_data

    inputs, procedure, cost = map(request.get, ("inputs", "procedure", "cost"))
    rules, meter = cache.ruleset(request), Meter(cache.limits)
    return audit_data(audit(rules, inputs, procedure=procedure, cost=cost, meter=meter))


def ask_odds(cache: RulesetCache, request: Data, *, to_draw: bool = False) -> Answers[Outputs]:
    stats, terms = _stats(request, False), _terms(request, to_draw)
    question = OddsQuestion(request.get("of"), stats, in_full=not to_draw, **terms)
    return question.over(sweep_of(cache, request))


def ask_fight(cache: RulesetCache, request: Data, *, to_draw: bool = False) -> Answers[FightAnswer]:
    question = FightQuestion(
        request.get("rounds"),
        _stats(request, True),
        in_full=not to_draw,
        is_charted=to_draw,
        of=request.get("of") or (),
        after=request.get("after"),
        **_terms(request, to_draw),
    )
    answers = question.over(sweep_of(cache, request))
    if answers.unmet:
        raise answers.unmet
    return answers


def ask_sweep(cache: RulesetCache, request: Data, *, to_draw: bool = False) -> Answers[Any]:
    figure, of = request.get("figure") or "mean", request.get("of") or []
    if not request.get("by"):
        raise bad_request("`sweep` needs `by`, to say what varies.")
    name, _, label = figure.partition("=")
    stat = Stat("ending", label) if name == "ending" and label else _FIGURES.get(figure)
    is_fight = name in ("rounds", "ending", "final")
    if not stat or len(of) != (name not in ("rounds", "ending")):
        raise bad_request(
            "`sweep` says what to work out with `figure` and `of`.",
            "The figures `mean`, `chance_of_zero` and `final` take one name in `of`; "
            "`rounds` and `ending=LABEL` take none.",
        )
    terms: dict[str, Any] = dict(_terms(request, to_draw), of=of, stats=[stat])
    if is_fight:
        return FightQuestion(after=request.get("after"), **terms).over(sweep_of(cache, request))
    if request.get("after") is not None:
        raise bad_request(f"`after` is for fights, and the figure `{figure}` is of one run.")
    return OddsQuestion(**terms).over(sweep_of(cache, request))


def _terms(request: Data, to_draw: bool) -> dict[str, Any]:
    goal = Goal.of(*map(request.get, GOAL))
    trials, seed = request.get("trials"), request.get("seed")
    terms = {"arithmetic": _ARITHMETIC[to_draw], "when": request.get("when"), "goal": goal}
    if trials is None and (seed is None or to_draw):
        return terms
    if goal or (trials or 0) < 2:
        raise bad_request("A simulation needs 2 or more `trials`, and can't have a goal.")
    return terms | {"simulation": Simulation(trials or 0, seed_or_new(seed), is_metered=True)}


def _stats(request: Data, of_fight: bool) -> list[Stat]:
    words, of_tracks = dict.fromkeys(request.get("stats") or ()), bool(request.get("of"))
    if len(words) > _MOST_STATS:
        raise bad_request(f"There may be at most {_MOST_STATS} `stats`.")
    return [read_stat(word, of_fight=of_fight, of_tracks=of_tracks) for word in words]


def case_of(cache: RulesetCache, request: Data) -> Case:
    return Case(cache.pipeline(request), *map(request.get, _GIVEN))


def sweep_of(cache: RulesetCache, request: Data) -> Sweep:
    (pipeline, inputs, rolled, chosen), by = case_of(cache, request), request.get("by")
    if not by:  # a command mixes options with its inputs, but a request keeps them apart
        pipeline.call(inputs)
    return Sweep([pipeline.ruleset], by, inputs, Subject(pipeline.name), rolled, chosen)


_PROCEDURE = (*RULES, "options", "procedure", "sides", "order")
_GIVEN = ("inputs", "rolled", "chosen")
RUN = (*_PROCEDURE, *_GIVEN)
_QUESTION = (*RUN, "of", "when", *GOAL, "trials", "seed", "decimals")
METHODS = {
    "version": Method(_version, ()),
    "list": Method(_list, ()),
    "entries": Method(_entries, (*RULES, "options", "kind")),
    "schema": Method(_schema, _PROCEDURE),
    "check": Method(_check, RULES),
    "resolve": Method(_resolve, (*RUN, "seed", "answers")),
    "start": Method(_start, (*RUN, "answers")),
    "tell": Method(_tell, (*RUN, "seed", "rounds")),
    "odds": Method(_odds, (*_QUESTION, "stats")),
    "fight": Method(_fight, (*_QUESTION, "rounds", "after", "stats")),
    "sweep": Method(_sweep, (*_QUESTION, "by", "figure", "after")),
    "audit": Method(_audit, (*RULES, "options", "procedure", "inputs", "cost")),
    "import": IMPORT,
} | TEXTS
