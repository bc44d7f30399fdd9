"""Decisions as they are usually played, fixed, named and told."""

from fractions import Fraction

import pytest

import rulelang
from rulelang.engine.explain.tracer import Tracer
from rulelang.program.decisions import choosers_of, decisions_of

ATTACK = """
choice swing: quick, heavy

procedure attack:
  attacker input strength = 0
  track hp = 7
  output taken = 0
  until hp <= 0

  step strike:
    attacker chooses style from [quick, heavy, quick] usually quick
    damage = roll(if style is heavy then d10 else d4)
    defender chooses blocks usually damage >= hp "Give up the shield?"
    knight chooses spent from 0 to clamp(hp - 1, 0, 3) usually 0
    taken = if blocks then 0 else max(0, damage + strength - 2 * spent)
    hp -= taken + spent
"""
DUEL = (
    ATTACK
    + """
procedure duel:
  output left = 0
  step trade:
    blow = attack(hp = 7)
    answer = attack(hp = 7)
    left = 10 * blow.hp + answer.hp
"""
)
BATTLE = (
    ATTACK.replace("knight", "heroes")
    + """
kind fighter for attack
fighter:
  | name   | hp |
  | Aldric | 9  |
  | Goblin | 8  |
battle brawl:
  side heroes: aldric
  side raiders: 2 goblin
"""
)


def steps(*lines, ports="output x = 0"):
    body = "".join(f"    {line}\n" for line in lines)
    return rulelang.loads(f"procedure p:\n  {ports}\n  step s:\n{body}").default


@pytest.fixture(scope="module")
def attack():
    return rulelang.loads(ATTACK).default


def test_every_driver_plays_as_usual(attack):
    assert attack.odds({"hp": 3})["taken"] == {0: 1 / 2, 1: 1 / 4, 2: 1 / 4}
    assert attack.resolve({"hp": 3}, {"damage": 3})["taken"] == 0
    assert attack.explain({"hp": 3}, {"damage": 2})["taken"] == 2
    assert attack.fight({"hp": 3}).never == 1  # every blow that would end it is blocked


def test_chosen_fixes_one_in_every_driver(attack):
    chosen = {"style": "heavy", "blocks": False}
    assert attack.odds(chosen=chosen)["taken"] == {n: Fraction(1, 10) for n in range(1, 11)}
    assert attack.resolve(rolled={"damage": 9}, chosen=chosen)["hp"] == -2
    assert attack.explain(rolled={"damage": 9}, chosen=chosen)["hp"] == -2
    for exact in (True, False):
        fight = attack.fight({"hp": 2}, chosen=chosen, exact=exact)
        assert fight.mean == pytest.approx(1.1)


def test_where_it_is_not_offered_usually_holds_and_the_answer_says_so(attack):
    asked = {"rolled": {"damage": 1}, "chosen": {"spent": 3}}
    offered, refused = (attack.odds({"hp": hp}, **asked) for hp in (4, 3))
    assert (offered["hp"], offered.not_offered) == ({1: 1}, ())
    assert (refused["hp"], refused.not_offered) == ({2: 1}, ("spent",))
    assert "spent = 0 from 0 to 2 (3 isn't offered)" in str(
        attack.explain({"hp": 3}, **asked).trace
    )


def test_a_series_gives_one_pick_for_each_pass():
    p = steps("repeat 3 times:", "  me chooses digit from 0 to 9 usually 0", "  x = 10 * x + digit")
    assert p.odds(chosen={"digit": "4 then 0 then 7"})["x"] == {407: 1}
    assert p.odds(chosen={"digit": 5})["x"] == {555: 1}
    for series, words in [([1, 2], "chosen more often"), ([1, 2, 3, 4], "chosen at most 3 times")]:
        with pytest.raises(rulelang.RuleError, match=f"`digit` .*{words}"):
            p.odds(chosen={"digit": series})


@pytest.mark.parametrize("ask", ["resolve", "explain", "odds"])
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("me chooses x from 1 to n usually 1", "no-options"),
        ("me chooses x from [k for k in [1, 2] if k < n] usually 1", "no-options"),
        ("me chooses x from n to 2 usually 3", "usually-not-offered"),
        ("me chooses x from [1, 2] usually n", "usually-not-offered"),
    ],
)
def test_usually_must_be_offered_where_the_line_is_reached(ask, line, code):
    p = steps("stop when n > 0", line, ports="input n = 0\n  output x = 0")
    assert getattr(p, ask)({"n": 1})
    with pytest.raises(rulelang.RuleError) as raised:
        getattr(p, ask)()
    assert (raised.value.diagnostics[0].code, raised.value.diagnostics[0].line) == (code, 6)


def test_a_modifier_follows_a_decision_as_it_would_an_assignment():
    text = "procedure p:\n  output x = 0\n  step s: me chooses x from 1 to 3 usually 2\n"
    p = rulelang.loads(text + "  modifier twice: x *= 2\n").default
    assert (p.resolve()["x"], p.odds(chosen={"x": 3})["x"]) == (4, {6: 1})


def test_a_role_takes_the_name_of_its_call_and_any_other_chooser_keeps_its_own():
    duel = rulelang.loads(DUEL)["duel"]
    assert choosers_of(duel.procedure) == [
        "blow.attacker", "blow.defender", "knight", "answer.attacker", "answer.defender",
    ]  # fmt: skip
    rolled = {"blow.damage": 2, "answer.damage": 3}
    for chosen, left in [
        ({"blow.blocks": True}, 74),
        ({"blocks": True}, 77),
        ({"blocks": True, "blow.blocks": False}, 57),
    ]:
        assert duel.odds(rolled=rolled, chosen=chosen)["left"] == {left: 1}


def test_in_a_battle_a_role_is_its_side_and_a_decision_is_its_chooser_s():
    brawl = rulelang.loads(BATTLE)["brawl"]
    assert set(choosers_of(brawl.procedure)) == {"heroes", "raiders"}
    blocking = {each.name: each.chooser for each in decisions_of(brawl.procedure)}
    assert (blocking["aldric.blocks"], blocking["goblin_2.blocks"]) == ("heroes", "raiders")
    for name, left in {"aldric": (9, 6), "goblin": (5, 8), "raiders": (5, 8)}.items():
        run = brawl.explain(rolled={"damage": 2}, chosen={f"{name}.blocks": True})
        assert (run["aldric.hp"], run["goblin_1.hp"]) == left


def test_a_short_file_cannot_name_a_vast_number_of_decisions():
    def nested(line):
        text = f"procedure f0:\n  output a = 0\n  step s: {line}\n"
        for n in (1, 2, 3):
            text += (
                f"procedure f{n}:\n  output a = 0\n  step s:\n" + f"    a += f{n - 1}().a\n" * 20
            )
        return rulelang.loads(text)

    assert nested("a = 1")["f3"].resolve()["a"] == 20**3
    with pytest.raises(rulelang.LimitError, match="expansion"):
        nested("me chooses a from 0 to 1 usually 1")


def test_a_trace_says_who_chose_what_among_which_options(attack):
    trace = attack.explain(rolled={"damage": 4}, chosen={"blocks": True}).trace
    style, blocks, spent = (event for event in trace if event.kind == "choice")
    assert style.text == "attacker chooses style = quick from [quick, heavy]"
    assert (style.rule, style.after, style.options) == ("attacker", "quick", ("quick", "heavy"))
    assert (blocks.text, blocks.fixed) == ("defender chooses blocks = yes (fixed)", True)
    assert blocks.why == "usually damage (4) >= hp (7): no"
    assert blocks.description == "Give up the shield?"
    assert spent.text == "knight chooses spent = 0 from 0 to 3"
    assert spent.text in trace.short()


def test_a_run_that_is_explained_puts_each_open_decision_to_one_hook(attack, monkeypatch):
    asked = []

    def last(tracer, decision, options, usual):
        asked.append((decision.name, decision.chooser, len(options)))
        return options[-1]

    monkeypatch.setattr(Tracer, "choose", last)
    assert attack.explain(rolled={"damage": 9}, chosen={"blocks": False})["taken"] == 3
    assert asked == [("style", "attacker", 2), ("spent", "knight", 4)]
