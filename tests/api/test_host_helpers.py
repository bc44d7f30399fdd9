import threading
from importlib import metadata

import pytest

import rulelang

RULES = rulelang.load("armor-die")
BAD = {"armour": 1, "weapon": "spoon", "attack_bonus": 1, "spend_up_to": -1, "hp": "lots"}


def named(action, *args, **more):
    with pytest.raises(rulelang.RuleError) as caught:
        action(*args, **more)
    return sorted(each.to_data()["name"] for each in caught.value.diagnostics)


@pytest.mark.parametrize("way", ["resolve", "explain", "start", "odds", "fight"])
def test_every_bad_input_is_reported_at_once(way):
    ask = getattr(RULES.default, way)
    assert named(ask, BAD) == ["armour", "hp", "spend_up_to", "weapon"]
    assert named(ask, {"weapon": 3, "rating": -1}) == ["rating", "weapon"]
    assert named(ask, {"rating": -1}) == ["rating"]
    fixed = {"rolled": {"attack_roll": "x", "luck": 1}, "chosen": {"raises_die": 7}}
    assert named(ask, {"hp": []}, **fixed) == ["attack_roll", "hp", "luck", "raises_die"]


def test_missing_inputs_and_bounds_that_read_others():
    main = rulelang.loads(
        "choice part: head, leg\nprocedure p:\n input need: whole\n input most = 3\n"
        " input n: whole from 0 to most = 0\n track hp: whole from 0 per part = 1\n"
        " step s:\n  hp[head] += need + n"
    ).default
    assert named(main.resolve, {"n": 4, "hp[leg]": -1}) == ["hp[leg]", "n", "need"]
    assert named(main.resolve, {"n": 4, "most": "x", "need": 1}) == ["most"]


def test_every_bad_option_is_reported_at_once():
    bad = {"armor_rule": "x", "over_seven": 1, "hide.class": 0}
    assert named(RULES.with_options, bad) == ["armor_rule", "hide.class", "over_seven"]


def test_entries_have_their_fields_under_the_options():
    armors = RULES.with_options({"hide.class": 2}).entries("Armor")
    assert armors["hide"] == {"class": 2, "worn": True, "rating": 6}
    assert RULES.entries("weapon")["two_handed_sword"] == {"damage": "2d6"}
    with pytest.raises(rulelang.RuleError, match="no kind called"):
        RULES.entries("shield")


def test_like_copies_what_is_written_and_works_out_the_rest():
    def fields(armor):
        return dict(RULES.default.filled({"armor": armor})["armor"].fields)

    assert fields({"like": "chain mail", "class": 2, "name": "Elven"}) == {
        "name": "Elven",
        "class": 2,
        "worn": True,
        "rating": 6,
    }
    assert fields({"like": "unarmored", "class": 2})["rating"] == 0
    assert named(fields, {"like": "mithril"}) == ["armor"]


def test_the_fingerprint_follows_the_text_and_options_alone():
    text = 'extends "armor-die"\nchange armor hide:\n  class = 4\n'
    rules = rulelang.loads(text, name="a.rules")
    assert list(rules.sources) == ["armor-die.rules", "a.rules"]
    assert rulelang.loads(text.replace("\n", "\r\n")).fingerprint == rules.fingerprint
    others = rulelang.loads(text.replace("4", "5")), rules.with_options({"armor_rule": "flat"})
    assert len({each.fingerprint for each in (rules, RULES, *others)}) == 4


def test_the_version_is_the_packages():
    assert rulelang.__version__ == metadata.version("rulelang")


@pytest.mark.parametrize("exact", [True, False])
def test_another_thread_cancels_a_question_that_no_limit_would_stop(exact):
    limits = rulelang.Limits(work=10**15, states=10**9, weight_digits=10**9)
    duel = rulelang.loads(
        "procedure p:\n track a = 90000\n track b = 90000\n until a <= 0 or b <= 0\n"
        " step s:\n  a -= roll(d20)\n  b -= roll(d20) + min(a, 3)",
        limits=limits,
    ).default
    meter = rulelang.Meter(limits)
    threading.Timer(0.2, meter.cancel).start()
    for ask in (lambda: duel.fight(exact=exact, meter=meter), lambda: duel.odds(meter=meter)):
        with pytest.raises(rulelang.LimitError) as caught:
            ask()
        assert caught.value.diagnostics[0].code == "cancelled"
    assert duel.odds(of="a")["a"].mean == 90000 - 10.5
