"""The page's own requests: `odds`, `fight` and `sweep`, with their answers laid out for drawing."""

import json
from functools import lru_cache

from rulelang.analysis.balance.answers import Outputs
from rulelang.analysis.balance.asking import Answers
from rulelang.diagnostics import RuleError
from rulelang.play.documents import option_labels
from rulelang.program.nodes import Slot
from rulelang.report.balance.cards import fight_card, grid_card, odds_card
from rulelang.report.data import Data, question_data
from rulelang.service.cache import RulesetCache
from rulelang.service.methods import METHODS, RUN, ask_fight, ask_odds, ask_sweep
from rulelang.service.requests import Method, bad_request, validated


def _odds(cache: RulesetCache, request: Data) -> Data:
    """The `baseline` is a whole question too. It comes in this one, as the two share their rows."""
    if len(request.get("of") or ()) != 1:
        raise bad_request("`odds_card` takes one name in `of`.")
    sides, gap = [ask_odds(cache, request, to_draw=True)], None
    if baseline := request.get("baseline"):
        found = _baseline(cache, json.dumps(baseline | {"method": "odds", "of": request["of"]}))
        gap = found if isinstance(found, str) else _mismatch(_output(sides[0]), _output(found))
        sides += [] if gap or isinstance(found, str) else [found]
    asked = [question_data(cell.pipeline, cell.inputs) for side in sides for cell in side.cells]
    return odds_card(sides) | {"asked": asked, "no_baseline": gap}


@lru_cache(maxsize=1)
def _baseline(cache: RulesetCache, line: str) -> Answers[Outputs] | str:
    """Its answer, or why it has none. It is kept, since typing doesn't change it."""
    request = json.loads(line)
    try:
        validated(request, METHODS)
        return ask_odds(cache, request, to_draw=True)
    except RuleError as error:
        return error.diagnostics[0].message


def _output(answers: Answers[Outputs]) -> Slot:
    (key,) = answers.first()
    return answers.cells[0].pipeline.outputs[key]


def _mismatch(now: Slot, before: Slot) -> str | None:
    if now.type.form == before.type.form or (now.type.is_numeric and before.type.is_numeric):
        return None
    return f"There, `{before.key}` is {before.type.in_words()}."


def _fight(cache: RulesetCache, request: Data) -> Data:
    answers = ask_fight(cache, request, to_draw=True)
    (cell,) = answers.cells
    return fight_card(answers) | {"asked": [question_data(cell.pipeline, cell.inputs)]}


def _grid(cache: RulesetCache, request: Data) -> Data:
    answers = ask_sweep(cache, request, to_draw=True)
    return grid_card(answers, option_labels(answers.sweep, request))


CARDS = {
    "odds_card": Method(_odds, (*RUN, "of", "baseline")),
    "fight_card": Method(_fight, RUN),
    "grid_card": Method(_grid, (*RUN, "of", "by", "figure")),
}
