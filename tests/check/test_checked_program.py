"""What a checked program keeps, and what checking a sound file leaves undone."""

import pickle
import subprocess
import sys

import pytest

from rulelang import RuleError, loads

RULES = """
kind item:
  note: {type}
item:
  | name  | note   |
  | sword | {cell} |
procedure attack:
  input bonus = 0
  output damage = 0
  step strike:
    damage = roll(d6) + bonus
  modifier rage: damage += 2
  modifier blessed: bonus += 1
"""
PROSE = ["A fine blade, made long ago", "d66", "one,, two", "2d6 or so!"]


@pytest.mark.parametrize("cell", PROSE)
def test_placement_survives_the_trip_to_the_editors_example_runner(cell):
    rules = pickle.loads(pickle.dumps(loads(RULES.format(type="text", cell=cell))))
    info = rules.program.info["attack"]
    ran = [(line.node.target.key, line.modifier and line.modifier.name.key) for line in info.lines]
    assert ran == [("bonus", "blessed"), ("damage", None), ("damage", "rage")]
    (setter,) = info.placement.setters["damage"]
    assert info.placement.at[setter.statement.span][0][0].modifier.name.key == "rage"


def test_a_cell_is_still_explained_where_a_formula_is_needed():
    with pytest.raises(RuleError) as raised:
        loads(RULES.format(type="dice", cell="2d6 plus 1 + 1"))
    assert [problem.code for problem in raised.value.diagnostics] == ["word-for-sign"]


def test_a_sound_file_imports_no_wording_of_errors():
    text = RULES.format(type="text", cell=PROSE[0])
    program = f"import sys, rulelang; rulelang.loads({text!r}); print(*sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    folders = ("rulelang.check.messages.", "rulelang.syntax.errors.")
    imported = {name.rpartition(".")[2] for name in ran.stdout.split() if name.startswith(folders)}
    assert imported == {"base", "words", "misreadings"}


def roles_of(word, text):
    uses = sorted(loads(text).program.uses, key=lambda use: use.span.start)
    return [use.role for use in uses if use.span.text == word]


def test_a_name_that_is_tried_as_a_value_and_read_as_a_member_has_one_use():
    ports = "input head = 3\n  input place = leg\n  output x = if place is head then head else 0"
    text = f"choice part: head, leg\nprocedure p:\n  {ports}\n"
    assert roles_of("head", text) == ["input", "member", "input"]


def test_a_formula_that_is_first_checked_on_trial_keeps_its_uses():
    text = "define pool(n) = dice(n, d6)\nprocedure p:\n  output x = 1\n"
    assert roles_of("n", text + 'example "e":\n  expect average(pool(2)) == 7\n') == ["parameter"]


def test_a_value_that_a_caller_types_reads_no_field():
    with pytest.raises(RuleError, match="can't read a field"):
        loads(RULES.format(type="whole", cell=2)).default.resolve({"bonus": "sword.note"})
