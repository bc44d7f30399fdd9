"""The printer, the verifier, and what a barrier holds back."""

import pytest
from attrs import evolve
from generated.verifier import InvalidRoutine, verify

import rulelang
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.lowering import Lowering
from rulelang.engine.ir.nodes import Barrier, Call, Loop, Repeat, Routine, Sample, Set
from rulelang.engine.ir.printer import listing
from rulelang.engine.ir.traversal import statements_in
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.program.nodes import Roll
from rulelang.program.types import WHOLE


def lowered(*lines, port="output x = 0"):
    body = "".join(f"    {line}\n" for line in lines)
    pipeline = rulelang.loads(f"procedure p:\n  {port}\n  step s:\n{body}").default
    return Lowering(pipeline.compiled.instance.fold, pipeline.procedure).routine()


def with_barrier(owner, position, barrier=None):
    body = owner.body
    return evolve(owner, body=(*body[:position], barrier or Barrier(), *body[position:]))


def count(routine, sort):
    return sum(isinstance(statement, sort) for statement in statements_in(routine.body))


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


@pytest.mark.parametrize("in_a_call", [False, True])
def test_a_roll_stays_before_a_barrier(in_a_call):
    routine = lowered(*TWO_ROLLS)
    assert count(Optimizer().run("routine", routine), Sample) == 0
    callee = Routine((), (Barrier(),), (), (), routine.span)
    barrier = Call((), (), routine.span, callee) if in_a_call else Barrier()
    made = Optimizer().run("routine", Optimizer().run("program", with_barrier(routine, 2, barrier)))
    _, first, second, *rest = made.body
    assert isinstance(first, Sample) and first.targets[0].name == "a"
    assert has_effect([second], "barrier") and has_effect(rest, "draws")


def test_the_passes_of_a_loop_with_a_barrier_stay_apart():
    routine = lowered("repeat 3 times: x += roll(d6)")
    assert count(Optimizer().run("routine", routine), Repeat) == 1
    start, loop = routine.body
    made = Optimizer().run("routine", evolve(routine, body=(start, with_barrier(loop, 1))))
    assert (count(made, Loop), count(made, Barrier), count(made, Repeat)) == (1, 1, 0)


def test_a_barrier_stays_where_the_tracks_can_be_seen():
    routine = lowered("a = roll(d6)", "b = roll(d8)", "hp -= a * b", port="track hp = 9")
    routine = evolve(routine, until=Routine(routine.parameters, (), (), (), routine.span))
    assert count(Optimizer().run("round", routine), Sample) == 0
    made = Optimizer().run("round", with_barrier(routine, 1))
    assert [type(statement) for statement in made.body[:3]] == [Sample, Barrier, Sample]


def test_the_verifier_finds_each_sort_of_mistake():
    routine = with_barrier(lowered(*TWO_ROLLS), 2)
    start, a, barrier, b, total = routine.body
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
