import json
import shlex
from fractions import Fraction
from functools import cache

import pytest
from analysis.audit.planted import SOAK, modifier, planted
from click.testing import CliRunner

import rulelang
from rulelang.cli.group import cli


@cache
def bundled(name):
    return rulelang.audit(rulelang.load(name))


def found(audit, code, *about):
    return [f for f in audit.findings if f.code == code and set(about) <= set(f.about)]


def audited(text, *settings, **how):
    return rulelang.audit(rulelang.loads(text), *settings, **how)


def run(*words, status=0):
    result = CliRunner().invoke(cli, words, catch_exceptions=False, env={"COLUMNS": "80"})
    assert result.exit_code == status, result.output
    return result.output


def test_favorable_plate_needs_a_critical_and_loses_to_leather_against_a_mace():
    audit = bundled("favorable-armor")
    (immune,) = found(audit, "immune")
    weapons = set(rulelang.load("favorable-armor").default.inputs["weapon"].type.positions)
    assert set(immune.about) == weapons - {"mace", "two_handed_sword"} | {"plate_mail"}
    assert immune.message.endswith("can hurt Plate Mail only with `critical`.")
    assert immune.figures["critical"].value == Fraction(1, 20)
    (backfire,) = found(audit, "backfires", "plate_mail", "leather", "mace")
    assert "Plate Mail protect" in backfire.message.partition("worse than Leather")[0]


def test_personalized_weight_turns_at_a_dexterity_of_four():
    first = bundled("personalized-armor").findings[0]
    assert first.message == (
        "More `weight` mostly helps the defender, but 5 is worse than 3, and 4 no better, "
        "when strength=15 and dex_bonus=4."
    )
    # AC 18 is hit by 3 faces, and AC 17 by 4.
    assert first.figures["at 3"].value / first.figures["at 5"].value == Fraction(4, 3)


def test_armor_value_shows_its_three_flaws_on_one_screen():
    audit = bundled("armor-value")
    screen = rulelang.Audit("", audit.findings[:6], (), ())
    # A d4 can't pass an AV of 4 against piercing.
    suits = "brigandine improved_mail splint_mail banded_mail bronze_plate plate_mail field_plate"
    assert set(found(screen, "immune", "dagger")[0].about) == {
        *suits.split(),
        "full_plate",
        "dagger",
    }
    assert found(screen, "twins", "padded", "leather", "cord")
    assert found(screen, "backfires", "chain_mail", "leather", "mace")
    # Each of these has the same dice and type as another, and a rule that tells them apart.
    assert not any(found(audit, "twins", name) for name in ("spear", "bastard_sword", "grab"))
    assert not found(audit, "dead-rule") and not audit.unfinished


@pytest.mark.parametrize(
    "condition",
    [
        "gritty and shield and skill == 5 and armor is mail and weapon is knife",
        "3 * luck + 2 == 113",
        "luck < -40000",
        "hp == 1 and dealt == 1",
        'lucky_word is "seven"',
    ],
)
def test_a_rule_that_matters_only_in_a_corner_is_not_dead(condition):
    text = SOAK.replace(*modifier(f"corner: dealt += 2 when {condition}"))
    text = text.replace("  track hp", '  input luck = 0\n  input lucky_word = ""\n  track hp')
    assert not found(audited(text, cost="price"), "dead-rule")


def test_a_rule_that_only_an_unusual_choice_reaches_is_not_dead():
    choice = "    defender chooses ducks usually no\n    taken = 0 when ducks\n"
    audit = audited(SOAK.replace("    hp -= taken", choice + "    hp -= taken"), cost="price")
    assert not found(audit, "dead-rule")
    assert any("Best play" in each for each in audit.not_covered)


def test_an_entry_that_is_better_under_one_flag_is_neither_twin_nor_dominated():
    text = planted("a row copied").replace("| Chain   | 2    | 30 ", "| Chain   | 2    | 40 ")
    assert found(audited(text, cost="price"), "dominated", "chain", "mail")
    text = text.replace(*modifier("linked: needed += 1 when shield and armor is chain"))
    assert not any("chain" in each.about for each in audited(text, cost="price").findings)


def test_a_field_that_zigzags_upward_is_said_to_help():
    # Each odd point of AV only cushions a mace's blow, which knocks the wearer out sooner.
    (turn,) = found(bundled("armor-value"), "reversal", "av")
    assert turn.message.startswith("More `av` in Chain Mail mostly helps the defender, but 3 is")


def test_cases_with_one_flaw_are_one_finding_in_whatever_order_they_were_tried():
    (immune,) = found(audited(planted("out of reach behind a shield")), "immune")
    assert immune.message == "No weapon can hurt any armor, when shield=yes."


def test_a_command_has_the_options_in_force():
    rules = rulelang.loads(planted("an option that nobody survives to use"))
    immune = found(rulelang.audit(rules.with_options({"gritty": True})), "immune")
    assert immune and all("gritty=yes" in shlex.split(each.command) for each in immune)


@pytest.mark.parametrize("settings", [{"skill": 9}, {"armor": "silk"}, {"gritty": "perhaps"}])
def test_a_bad_setting_is_an_error_and_not_a_finding(settings):
    with pytest.raises(rulelang.RuleError):
        audited(SOAK, settings)


def test_only_the_command_line_names_flags(tmp_path):
    (path := tmp_path / "game.rules").write_text(SOAK)
    assert "--cost price" in run("audit", str(path))
    (prices,) = audited(SOAK).not_covered
    assert "`price`" in prices and "--" not in prices


def test_a_branch_that_only_says_who_chooses_is_not_dead():
    choice = """    if shield:
      defender chooses ducks usually no
      misses = ducks
    else:
      attacker chooses spares usually no
      misses = spares
    taken = 0 when misses
"""
    audit = audited(SOAK.replace("    hp -= taken", choice + "    hp -= taken"), cost="price")
    assert not found(audit, "dead-rule")


def test_nobody_is_immune_for_being_dead_already():
    ports = "  track dead = no\n  attacker track blows = 0\n  until dead\n  step strike:"
    text = SOAK.replace("  step strike:", ports + "\n    blows = 1\n    stop when dead")
    assert not found(audited(text), "immune")


def test_a_combatants_own_fields_are_not_dead_and_a_rolled_one_is_no_price():
    text = SOAK + "kind foe for attack:\n  size = 1\nfoe:\n  | name | hp |\n  | Orc | 2d6 |\n"
    text += "  | Elf | 7 |\nprocedure scare:\n  attacker input foe = orc\n  track nerve = 4\n"
    text += "  until nerve <= 0\n  step howl: nerve -= foe.size\n"
    audit = audited(text, cost="hp")
    assert not found(audit, "dead-rule", "foe") and not found(audit, "dominated", "orc")


@pytest.mark.parametrize("field", ["spots: dice of edge = die([cut, crush])", "bulk = 1"])
def test_each_command_runs_where_an_input_is_a_list_of_entries(tmp_path, field):
    text = planted("a row copied").replace("  track", "  input spare: list of weapon = []\n  track")
    text = text.replace("  attacker input weapon = club\n", "").replace("weapon.", "club.")
    (path := tmp_path / "game.rules").write_text(text.replace("  soak:", f"  {field}\n  soak:"))
    audit = rulelang.audit(rulelang.load(path), cost="price")
    assert found(audit, "twins", "mail", "chain") and found(
        audit, "dead-rule", field.split()[0].strip(":")
    )
    for finding in audit.findings:
        run(*shlex.split(finding.command)[1:])


def test_without_roles_it_reports_what_needs_no_direction():
    text = planted("soak as high as a die").replace("defender ", "").replace("attacker ", "")
    audit = audited(text, cost="price")
    assert [(each.code, each.about) for each in audit.findings] == [("endless", ["plate", "knife"])]
    assert "`defender input armor`" in audit.not_covered[0]


def test_a_track_may_start_from_an_entrys_field():
    text = planted("a field that wraps round").replace("hp = 10", "hp = 10 + armor.soak")
    assert found(audited(text), "reversal", "soak")


def test_settings_may_be_lists():
    text = "option dull: list of edge = []\n" + planted("soak as high as a die")
    text = text.replace("  track hp = 10", "  track notches = [0]\n  track hp = 10")
    (immune,) = found(audited(text, {"dull": ["cut"], "notches": [1, 2]}), "immune")
    assert {"dull=[cut]", "notches=[1, 2]"} <= set(shlex.split(immune.command))


def test_rolled_hit_points_hide_no_immunity():
    text = planted("soak as high as a die").replace("hp = 10", "hp: whole = 2d6")
    assert [each.about for each in found(audited(text), "immune")] == [["plate", "knife"]]


def test_inputs_without_defaults_get_stand_ins_or_the_settings():
    text = SOAK.replace("from 0 to 6 = 2", "from 0 to 6").replace("armor = leather", "armor: armor")
    assert "skill=1 standing in" in audited(text).covered[0]
    assert found(audited(text.replace("= 11", "= 23"), {"skill": 2}), "immune")
    assert not found(audited(text.replace("= 11", "= 23"), {"skill": 6}), "immune")


def test_what_the_limits_leave_out_is_named_and_not_claimed():
    rules = rulelang.load("armor-value", limits=rulelang.Limits(work=1_000_000, cases=100))
    audit = rulelang.audit(rules)
    assert {"twins", "dead-rule"} <= audit.unfinished and not found(audit, "twins")
    assert all(any(f"`{k}` limit" in each for each in audit.not_covered) for k in ("work", "cases"))


def test_thousands_of_entries_are_audited_within_the_work():
    rows = "".join(f"  | Suit {n} | {n % 4} | {n} |\n" for n in range(3000))
    limits = rulelang.Limits(work=3_000_000)
    rules = rulelang.loads(SOAK.replace("kind weapon", rows + "kind weapon"), limits=limits)
    meter = rulelang.Meter(limits)
    assert rulelang.audit(rules, meter=meter).unfinished and meter.left >= 0


def test_the_command_has_three_formats_and_a_strict_status(tmp_path):
    (path := tmp_path / "my game.rules").write_text(planted("soak as high as a die"))
    assert "immune: Knife can't hurt Plate" in run("audit", str(path))
    assert "- **immune**: Knife" in run("audit", str(path), "--format", "markdown")
    data = json.loads(run("audit", str(path), "--format", "json", "--strict", status=1))
    first = data["results"][0]["findings"][0]
    assert (first["code"], first["about"]) == ("immune", ["plate", "knife"])
    assert first["command"].startswith(f"rulelang odds '{path}' ")
    path.write_text(SOAK)
    assert "No findings" in run("audit", str(path), "--cost", "price", "--strict")
    assert "Did you mean `price`?" in run("audit", str(path), "--cost", "prise", status=1)
    assert "Did you mean `skill`?" in run("audit", str(path), "skil=3", status=1)


def test_a_house_rule_over_two_bases_has_its_bases_dead_rules(tmp_path):
    house = 'extends "base.rules"\nchange procedure attack:\n  modifier '
    texts = {
        "base": SOAK,
        "left": house + "keen: dealt += 1 when skill > 3",
        "right": house + "ox: dealt += 1 when skill > 6",
        "top": 'extends "left.rules"\nextends "right.rules"',
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.rules").write_text(text + "\n")
    (dead,) = rulelang.audit(rulelang.load(tmp_path / "top.rules"), cost="price").findings
    assert dead.about == ["ox"] and dead.command.endswith("right.rules:3")
    assert "ox" in run(*shlex.split(dead.command)[1:])


def test_a_diff_names_only_the_entries_whose_flaw_changed(tmp_path):
    old = planted("soak as high as a die")
    (tmp_path / "old.rules").write_text(old)
    (tmp_path / "new.rules").write_text(old.replace("| Mail    | 2 ", "| Mail    | 7 "))
    sides = [str(tmp_path / name) for name in ("old.rules", "new.rules")]
    for order, sort in ((sides, "added"), (sides[::-1], "removed")):
        listed = json.loads(run("diff", *order, "--format", "json"))["findings"][sort]
        immune = [each["about"] for each in listed if each["code"] == "immune"]
        assert immune == [["mail", "knife"]]
