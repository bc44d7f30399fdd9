"""An author's text never becomes Python, and the Python that is written can reach very little."""

import ast
import re
import symtable
from fractions import Fraction

import pytest
from fuzz import exercise
from generated.pools import make_pooled
from generated.programs import make_program
from generated.trees import file_of

import rulelang
from rulelang.engine.codegen import module

MARK = "zq"
MARKED = r"""
ruleset "zq title"
choice zq_size: zq_small, __zq_class__
option zq_option = "zq'); import zq #"
kind zq_gear:
  zq_field = "zq {0} \" \\"
zq_gear:
  | name   | zq_field  |
  | Zq Hat | zq "cell" |
table zq_table:
  | key       | value   |
  | "zq key"  | "zq"    |
  | else      | "zq @m" |
define zq_formula(zq_parameter) = [zq_parameter for zq_each in zq_size]
procedure zq_main "zq about":
  input zq_input = zq_hat
  track zq_track: whole from -9 = 2
  output zq_output = "zq"
  until zq_track <= 0 "zq ending"
  modifier zq_modifier as zq_group after zq_step "zq": zq_track -= 1
  step zq_step "zq":
    zq_roll = roll(die(["zq face", zq_option]))
    require zq_roll != zq_input.zq_field else "zq refusal"
    for each zq_item in zq_formula(zq_table(zq_roll)): zq_output = zq_item
    zq_call = zq_inner(zq_given = __zq_class__)
    stop when zq_call.zq_result
procedure zq_inner:
  input zq_given = zq_small
  output zq_result = no
  step zq_only: zq_result = zq_given is roll(die(zq_size))
example "zq example" of zq_main:
  rolled zq_roll = "zq face"
  expect zq_output == "zq wrong"
"""
#: What compiled code may find outside itself, besides the operations' own namespace.
OUTSIDE = {"fit", "fit_number", "Fault", "Run", "limits", "absent", "dict", "int", "bool"}
OUTSIDE |= {"KeyError", "bind", "resolve", "run", "Outcome", "Unusual", "frozenset", "RuleError"}
OUTSIDE |= {"bisect_left", "bisect_right"}
ATTRIBUTES = set(
    """
    call rolling
    roll rolls chance spend left tell drawn begin held take give crowded rescale split known
    remember rate tally convolve numbers repeat weights_of failed_after get items values bonus next
    cut iterate attempt given deal_hand deal_face deal_die grouped members
    _failed _resolve_any _resolve_unusual _test
    add add_bonus scale multiply copies die keep drop reroll explode extra_dice successes dice_of
    require_total require_pool
    """.split()  # noqa: SIM905
)


@pytest.fixture
def compiled(monkeypatch):
    """Each source that gets compiled, with the namespace that it runs in."""
    found, original = [], module.Module.compile

    def recording(module):
        namespace = original(module)
        found.append(("\n".join(module.lines), namespace))
        return namespace

    monkeypatch.setattr(module.Module, "compile", recording)
    return found


def test_no_text_of_a_rule_file_is_in_the_source(compiled):
    rules = exercise.load(MARKED)
    assert rules.default.fight().mean == 4  # half the rounds stop before the modifier
    exercise.ask_everything(rules)
    exercise.run(rules.default, {"zq_input": {"zq_field": "zq own"}}, {"zq_roll": "zq face"})
    assert len(compiled) >= 8
    assert not [source for source, _ in compiled if MARK in source.lower()]


def global_names(table):
    yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())
    for inner in table.get_children():
        yield from global_names(inner)


def test_the_source_uses_only_known_names_and_attributes(compiled):
    generated = [file_of(make_program(seed, fight=seed % 2)) for seed in range(12)]
    for text in (MARKED, *generated, *map(make_pooled, range(5000, 5012))):
        exercise.ask_everything(exercise.load(text))
    assert len(compiled) >= 100
    for source, namespace in compiled:
        assert namespace["__builtins__"].keys() == {"__import__"}
        assert set(global_names(symtable.symtable(source, "<rules>", "exec"))) <= namespace.keys()
        nodes = list(ast.walk(ast.parse(source)))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        reached = {
            name for name in names & namespace.keys() if not re.fullmatch(r"[cfkr]\d+", name)
        }
        assert reached <= OUTSIDE | module.NAMESPACE.keys()
        assert not [name for name in names if name.startswith("__")]
        assert {node.attr for node in nodes if isinstance(node, ast.Attribute)} <= ATTRIBUTES
        constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
        assert all(value is None or isinstance(value, int) for value in constants)
        assert not [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


# From Python 3.12, dividing integers of thousands of digits imports a module.


def test_odds_with_very_long_weights():
    rules = rulelang.loads("""
procedure volley:
  output best = 0
  step shoot:
    fled = roll(die([0, 150]))
    best = roll(keep_highest(dice(400 - fled, explode(d10)), 1))
""")

    def at_most(total):
        tens, rest = divmod(total, 10)
        return 1 - Fraction(10 - rest, 10 ** (tens + 1))

    mean = sum(1 - at_most(total) ** dice for total in range(110) for dice in (400, 250)) / 2
    assert rules.default.odds()["best"].mean == mean


@pytest.mark.parametrize("formula", ["round_down(a / b)", "round_up(a / b)", "mod(a, b)"])
def test_rules_that_divide_very_long_numbers(formula):
    a, b = 7**4700, 3**4000
    text = f"procedure p:\n  input a: whole\n  input b: whole\n  output c = {formula}"
    pipeline = rulelang.loads(text, limits=rulelang.Limits(digits=4000)).default
    expected = {"round_down": a // b, "round_up": a // b + 1, "mod": a % b}[formula.split("(")[0]]
    assert pipeline.resolve({"a": a, "b": b})["c"] == expected
    assert list(pipeline.odds({"a": a, "b": b})["c"]) == [expected]
