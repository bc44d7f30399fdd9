"""Handouts of generated programs, against what the naive evaluator finds that each line does."""

import random
import re
from collections import Counter
from itertools import product

import pytest
from generated import trees
from generated.compare import exported, make_question
from generated.naive import Naive
from generated.naive_dice import TooBig
from generated.programs import make_program
from generated.switches import make_switched
from generated.trees import Assign, Require, Stop, file_of, statements_in

import rulelang
from rulelang.report.document.blocks import Bullets, Section, plain
from rulelang.report.handout.page import handout


@pytest.fixture(autouse=True)
def marked_lines(monkeypatch):
    """Each line gets a description of its own, by which a handout is seen to have it."""
    written = trees._statement

    def marked(statement):
        lines, mark = written(statement), f'"line {id(statement)}"'
        if isinstance(statement, Assign | Stop):
            return [f"{lines[0]} {mark}"]
        return [lines[0].replace('"No."', mark)] if isinstance(statement, Require) else lines

    monkeypatch.setattr(trees, "_statement", marked)


class Watched(Naive):
    """Notes the lines that act. A `require` acts when it refuses."""

    def __init__(self, program, options):
        super().__init__(program, options, budget=60_000)
        self.acted, self.chances, self.cut_short = set(), Counter(), 0

    def _statement(self, statement, states, ends, places):
        after = super()._statement(statement, states, ends, places)
        lost = sum(states.values()) - sum(after.values())
        self.chances[id(statement)] += sum(states.values())
        self.cut_short += lost if isinstance(statement, Stop | Require) else 0
        if states and (lost or not isinstance(statement, Require)):
            self.acted.add(id(statement))
        return after

    def _group(self, assignments, values):
        self.acted |= {id(a) for a in assignments if not a.when or self.value(a.when, values)}
        super()._group(assignments, values)


def lines_of(program):
    bodies = (
        body
        for procedure in program.procedures.values()
        for body in (*procedure.steps.values(), *(each.body for each in procedure.modifiers))
    )
    every = (line for body in bodies for line in statements_in(body))
    return {id(line) for line in every if isinstance(line, Assign | Stop | Require)}


def shown_in(block, is_conditional=False):
    """Each line's mark, with whether the handout puts any condition on it."""
    if isinstance(block, Section | Bullets):
        for inner in block.blocks if isinstance(block, Section) else block.items:
            yield from shown_in(inner)
    elif hasattr(block, "inside"):
        text = plain(block.words)
        is_conditional |= text.startswith(("If ", "Otherwise"))
        yield from ((int(mark), is_conditional) for mark in re.findall(r"line (\d+)", text))
        for inner in block.inside:
            yield from shown_in(inner, is_conditional)


def shown(program, options):
    types = {slot.name: slot.type for slot in program.options}
    chosen = {name: exported(value, types[name]) for name, value in options.items()}
    return dict(shown_in(handout(rulelang.loads(file_of(program), options=chosen))))


def test_what_a_handout_leaves_out_cannot_run():
    left_out = 0
    for seed in range(100):
        program, rng = make_program(seed), random.Random(seed)
        questions, plain_values = [make_question(program, rng) for _ in range(3)], Naive(program)
        options = {name: plain_values.value(v, {}) for name, v in questions[0].options.items()}
        missing = lines_of(program) - shown(program, options).keys()
        for question in questions if missing else ():
            naive = Watched(program, options)
            try:
                naive.run(
                    "main", {n: plain_values.value(v, {}) for n, v in question.inputs.items()}
                )
            except TooBig:
                break
            finally:
                assert missing.isdisjoint(naive.acted), f"Seed {seed}:\n{file_of(program)}"
        else:
            left_out += len(missing)
    assert left_out >= 50


def test_a_handout_is_true_for_every_input_of_rules_that_are_mostly_switches():
    left_out = unconditional = 0
    for seed in range(80):
        program = make_switched(seed)
        found, context = shown(program, {}), f"Seed {seed}:\n{file_of(program)}"
        grouped = {id(each.body[0]) for each in program.procedures["main"].modifiers if each.group}
        always = {mark for mark, is_conditional in found.items() if not is_conditional}
        for given, build in product((False, True), range(3)):
            naive = Watched(program, {})
            naive.run("main", {"given": given, "build": build})
            assert naive.acted & lines_of(program) <= found.keys(), context
            for mark in always - grouped:
                assert naive.chances[mark] + naive.cut_short >= 1, context
        left_out += len(lines_of(program)) - len(found)
        unconditional += len(always)
    assert left_out >= 300 and unconditional >= 200
