"""Wherever a bare `!` is let through, it makes no difference which way it is read."""

import random
import re
from collections import Counter
from contextlib import suppress

from generated.programs import make_program
from generated.trees import file_of

import rulelang
from rulelang.diagnostics import edited

SMALL_DICE = re.compile(r"\b[0-9]?d2\b(?!!)")
BARE = re.compile(r"\b([0-9]?d2)!(?![!=])")
LIMITS = rulelang.Limits(work=300_000)


def answer(text):
    try:
        odds = rulelang.loads(text, limits=LIMITS).default.odds()
    except rulelang.LimitError:
        raise
    except rulelang.RuleError as error:
        return error.diagnostics[0].code
    return {name: dict(chances) for name, chances in odds.items()}


def check_marks(seed):
    rng = random.Random(seed)
    text = SMALL_DICE.sub(lambda m: m[0] + "!" * rng.randrange(2), file_of(make_program(seed)))
    tally = Counter()
    try:
        rulelang.loads(text)
    except rulelang.RuleError as error:
        assert {found.code for found in error.diagnostics} == {"bare-explosion"}, text
        edits = [edit for found in error.diagnostics for edit in found.upgrade.edits]
        text, tally["refused"] = edited(edits[0].span.source, edits).text, 1
    if BARE.search(text):
        with suppress(rulelang.LimitError):
            assert answer(text) == answer(BARE.sub(r"extra_dice(\1)", text)), f"{seed}:\n{text}"
            tally["compared"] += 1
    return tally


def test_the_readings_agree_wherever_a_bare_mark_is_accepted():
    tally = sum(map(check_marks, range(70)), Counter())
    assert tally["refused"] >= 8 and tally["compared"] >= 25, tally
