"""The printer, the verifier, and what a barrier holds back."""

import pytest
from attrs import evolve
from generated.verifier import InvalidRoutine, verify

import rulelang
from rulelang.engine.ir.lowering import Lowering
from rulelang.engine.ir.nodes import Call, Routine, Set
from rulelang.engine.ir.printer import listing
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.program.decisions import decisions_of
from rulelang.program.nodes import Roll
from rulelang.program.types import WHOLE


def lowered(*lines, is_open=False):
    body = "".join(f"    {line}\n" for line in lines)
    pipeline = rulelang.loads(f"procedure p:\n  output x = 0\n  step s:\n{body}").default
    open = decisions_of(pipeline.procedure) if is_open else ()
    return Lowering(pipeline.compiled.instance.fold, pipeline.procedure, open=open).routine()


TWO_ROLLS = ("a = roll(d6)", "b = roll(d8)", "x = max(0, a - 2) * max(0, b - 3)")


def test_a_listing_shows_every_statement_and_callee():
    routine = lowered("repeat 3 times:", "  if roll(d20) > 12: x += 1", "  else: x -= 2")
    assert listing(routine).splitlines() == [
        "routine r0():",
        "  x%0 = 0",
        "  loop 3:",
        "    %1 = roll d20",
        "    branch >(%1, 12):",
        "      x%0 = +(x%0, 1)",
        "    else:",
        "      x%0 = -(x%0, 2)",
        "return x%0",
    ]
    optimized = listing(Optimizer().run("routine", routine))
    assert "%1 = repeat<r1> 3" in optimized and "routine r1():" in optimized


CHOICE = "me chooses bold usually no"


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("independence", (TWO_ROLLS[0], CHOICE, *TWO_ROLLS[1:], "x += 1 when bold")),
        ("loop outlining", ("repeat 3 times:", f"  {CHOICE}", "  x += roll(d6) when bold")),
        ("thresholds", ("a = roll(d20)", CHOICE, "x = 1 when a > 12 or bold")),
        ("list fusion", ("a = rolls(4d6)", CHOICE, "x = sum(a) when not bold")),
        ("convolution", ("a = roll(d6)", CHOICE, "b = roll(d8)", "x = a + b", "x = 0 when bold")),
    ],
)
def test_a_pass_applies_around_a_usual_decision_but_not_an_open_one(name, lines):
    def fired(routine):
        found = set()
        watch = lambda name, old, new: found.update([name] * (listing(old) != listing(new)))  # noqa: E731
        Optimizer(watch=watch).run("routine", routine)
        return found

    assert name in fired(lowered(*lines))
    assert not fired(lowered(*lines, is_open=True))


def test_a_usual_decision_is_just_an_assignment():
    after = "x = roll(d6) when bold"
    assert listing(lowered(CHOICE, after)) == listing(lowered("bold = no", after))
    sure = lowered("me chooses x from 0 to 3 usually 2")
    assert listing(sure) == listing(lowered("x = 2"))


def test_the_verifier_finds_each_sort_of_mistake():
    routine = lowered(TWO_ROLLS[0], CHOICE, *TWO_ROLLS[1:], "x = 0 when bold", is_open=True)
    start, a, barrier, b, total, _ = routine.body
    hidden = Call((), (), routine.span, Routine((), (barrier,), (), (), routine.span))
    impure = Set(total.var, Roll(WHOLE, a.args, a.span, "roll"))
    verify(routine, routine)
    for words, body in {
        "crossed": (start, barrier, a, b, total),
        "gone": (start, a, b, total),
        "into a call": (start, a, hidden, b, total),
        "before anything sets": (start, a, barrier, total, b),
        "folded and pure": (start, a, barrier, b, impure),
        "Sample don't fit": (start, a, barrier, evolve(b, args=()), total),
    }.items():
        with pytest.raises(InvalidRoutine, match=words):
            verify(evolve(routine, body=body), routine)
    with pytest.raises(InvalidRoutine, match="finish draws"):
        verify(evolve(routine, finish=(a,)))
