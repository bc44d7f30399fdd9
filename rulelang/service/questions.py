"""From a request to the answer that a command would get."""

from typing import Any

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.questions import Answers, FightQuestion, OddsQuestion
from rulelang.analysis.balance.statistics import MEAN, ZERO
from rulelang.analysis.balance.sweep import Sweep
from rulelang.report.data import Data
from rulelang.service.cache import RulesetCache
from rulelang.service.requests import bad_request

_FIGURES = {"mean": MEAN, "chance_of_zero": ZERO, "rounds": MEAN}


def ask_odds(cache: RulesetCache, request: Data, *, in_full: bool) -> Answers[Outputs]:
    return OddsQuestion(request.get("of"), in_full=in_full).over(_cases(cache, request))


def ask_fight(cache: RulesetCache, request: Data) -> Answers[FightAnswer]:
    answers = FightQuestion(request.get("rounds")).over(_cases(cache, request))
    if answers.unmet:
        raise answers.unmet
    return answers


def ask_sweep(cache: RulesetCache, request: Data) -> Answers[Any]:
    figure, of = request.get("figure") or "mean", request.get("of") or []
    if not request.get("by"):
        raise bad_request("`sweep` needs `by`, to say what varies.")
    if figure not in _FIGURES or len(of) != (figure != "rounds"):
        raise bad_request(
            "`sweep` says what to work out with `figure` and `of`.",
            "The figures `mean` and `chance_of_zero` take one name in `of`; `rounds` takes none.",
        )
    stats = [_FIGURES[figure]]
    question = OddsQuestion(of, stats) if of else FightQuestion(None, stats)
    return question.over(_cases(cache, request))


def _cases(cache: RulesetCache, request: Data) -> Sweep:
    pipeline, inputs, by = cache.pipeline(request), request.get("inputs"), request.get("by")
    if not by:  # a command mixes options with its inputs, but a request keeps them apart
        pipeline.ruleset.instance.reader.tidy(inputs, pipeline.inputs, pipeline.procedure.name)
    return Sweep([pipeline.ruleset], by, inputs, pipeline.name, request.get("rolled"))
