import json
import random

import pytest

import rulelang

RULES = rulelang.loads("""
procedure attack:
  input angry = yes
  output damage = 0
  modifier rage "Anger hits harder": damage *= 2 when angry
  modifier calm: damage -= 1 when not angry
  modifier blessing as luck: damage += 1
  modifier charm as luck: damage += 3
  modifier curse as luck: damage -= 2
  step swing:
    dice_total = roll(2d6)
    damage = dice_total + 1

procedure twice:
  output total = 0
  step both:
    repeat 2 times:
      blow = attack(angry = no)
      total += blow.damage

procedure long:
  output total = 0
  step count:
    repeat 9000 times: total += roll(d6)

procedure divide:
  output share: number = 0
  step split:
    ways = roll(d4)
    share = 12 / (ways - 3)
""")


def test_each_modifier_that_acted_is_named_with_the_value_before_and_after():
    trace = RULES["attack"].explain(rolled={"dice_total": 4}).trace
    acted = [(e.rule, e.before, e.after) for e in trace if e.kind == "modifier"]
    assert acted == [("rage", 5, 10), ("charm", 10, 13), ("curse", 13, 11)]
    assert [e.rule for e in trace if e.kind == "outranked"] == ["blessing"]
    assert "Anger hits harder" in str(trace)
    assert "dice_total (4) + 1" in str(trace)


def test_a_negated_flag_and_each_pass_read_plainly():
    assert "when not angry (angry is no)" in " ".join(str(RULES["twice"].explain().trace).split())
    passes = [event.text for event in RULES["twice"].explain().trace if event.kind == "pass"]
    assert passes == ["repeat: pass 1", "repeat: pass 2"]


def test_each_die_is_shown():
    number = random.Random(5).random
    faces = [int(number() * 6) + 1 for _ in range(2)]
    roll = RULES["attack"].explain(rng=random.Random(5)).trace[1]
    assert (roll.faces, roll.after, roll.line) == (tuple(map(str, faces)), sum(faces), 11)


def test_calls_nest_and_take_one_fixed_result_a_pass():
    told = RULES["twice"].explain(rolled={"blow.dice_total": [2, 12]})
    assert told["total"] == (2 + 1) + (12 + 1)
    assert [(e.depth, e.after) for e in told.trace if e.kind == "roll"] == [(1, 2), (1, 12)]
    assert json.loads(json.dumps(told.trace.to_data())) == told.trace.to_data()


@pytest.mark.parametrize("most", [2000, 300, 20])
def test_the_short_form_fits_and_keeps_the_result(most):
    told = RULES["long"].explain(rng=random.Random(1))
    assert len(told.short(most)) <= most
    assert most < 300 or told.short(most).endswith(f"total = {told['total']}")
    assert told.trace[-1].kind == "cut"


def test_a_failure_gives_its_line_and_the_rolls_that_led_there():
    divide = RULES["divide"]
    seed = next(s for s in range(99) if int(random.Random(s).random() * 4) == 2)
    for ask in (
        divide.odds,
        lambda: divide.resolve(rng=random.Random(seed)),
        lambda: divide.explain(rng=random.Random(seed)),
    ):
        with pytest.raises(rulelang.RuleError, match="divides by zero") as caught:
            ask()
        (diagnostic,) = caught.value.diagnostics
        assert (diagnostic.line, diagnostic.notes) == (30, ("Rolls: ways = 3 on d4",))


def test_text_cannot_drive_a_terminal():
    rules = rulelang.loads(
        'procedure p:\n  output x = ""\n  step s "a\x1b[2Jb": x = "c\x1b[31m\u202ed"'
    )
    told = rules["p"].explain()
    for text in (str(told.trace), told.short()):
        assert "[31m" in text
        assert not {"\x1b", "\u202e"} & set(text)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("hp[if x >= 2 then head else body] -= x + 1", "-= x (3) + 1"),
        ("hp[if x == 2 then head else body] = x + 1", "x (3) + 1"),
        ("hp[head] −= x “A # sign”", "−= x (3)"),
        ('hp[head] = x "Two  spaces, \\"quoted\\"" # and a comment', "x (3)"),
    ],
)
def test_a_formula_is_shown_without_its_target_or_description(line, why):
    ports = "input x = 3\n  track hp: whole per part = 9"
    rules = rulelang.loads(
        f"choice part: head, body\nprocedure p:\n  {ports}\n  step s:\n    {line}"
    )
    assert rules.default.explain().trace[-1].why == why
