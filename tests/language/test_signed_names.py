"""Names as rulebooks write them: `Chain +1`, `Mail, Elven`, `.44 Pistol`."""

import pytest

import rulelang
from rulelang.diagnostics import edited
from rulelang.names import is_name, name_key

#: As written, as shown, and as a word.
NAMES = [
    ("Chain", "Chain", "chain"),
    ("Chain +1", "Chain +1", "chain_plus_1"),
    ("Chain -1", "Chain -1", "chain_1"),
    ("Mail, Elven", "Mail, Elven", "mail_elven"),
    ("Plate (Full)", "Plate (Full)", "plate_full"),
    ("Helm & Shield", "Helm & Shield", "helm_and_shield"),
    ("St. George Mail", "St. George Mail", "st_george_mail"),
    (".44 Pistol", ".44 Pistol", "point_44_pistol"),
    ("**Hide**", "Hide", "hide"),
    ("**Scale** +2", "Scale +2", "scale_plus_2"),
    ("-1 Sword", "-1 Sword", "minus_1_sword"),
    ("S.W.A.T. Vest", "S.W.A.T. Vest", "swat_vest"),
    ("Crossbow, Heavy, +1", "Crossbow, Heavy, +1", "crossbow_heavy_plus_1"),
]
ARMOR = "kind armor:\n  soak = 0\narmor:\n  | name | soak |\n" + "".join(
    f"  | {written} | {soak} |\n" for soak, (written, _, _) in enumerate(NAMES)
)
each_name = pytest.mark.parametrize(
    ("at", "written", "shown", "key"), [(n, *each) for n, each in enumerate(NAMES)]
)


def value(rules, formula, **inputs):
    text = f"{rules}procedure p:\n  input worn = chain\n  output result = {formula}\n"
    return rulelang.loads(text)["p"].resolve(inputs)["result"]


@each_name
def test_an_entry_is_named_in_a_formula_and_by_a_caller(at, written, shown, key):
    assert value(ARMOR, f"[{key}.soak, `{shown}`.soak]") == (at, at)
    assert value(ARMOR, "worn.soak", worn=shown) == at
    assert value(ARMOR, "worn", worn=written) == key


@each_name
def test_an_entry_is_named_in_any_cell(at, written, shown, key):
    rules = ARMOR + (
        "choice part: head, body\n"
        "kind foe:\n  worn: armor\n  spare: list of armor\n  more: list of armor\n"
        "  cover: armor per part\n"
        "foe:\n  | name | worn | spare | more | cover |\n"
        f"  | Orc | {written} | {written}, Chain +1 | [Chain -1, {written}] |"
        f" head = {written}, body = Chain |\n"
        f"table price:\n  | armor | gold |\n  | {written} | 7 |\n  | else | 0 |\n"
        f"table loot:\n  | roll | prize |\n  | 1 | {written} |\n  | 2 | Chain |\n"
    )
    found = "[orc.worn, orc.spare[1], orc.spare[2], orc.more[2], orc.cover[head], loot(1)]"
    assert value(rules, f"[a.soak for a in {found}]") == (at, at, 1, at, at, at)
    assert value(rules, f"price({key})") == 7


@each_name
@pytest.mark.parametrize("declared", ["`{shown}`", "{key}"])
def test_a_member_is_named_in_any_cell(declared, at, written, shown, key):
    rules = (
        f"choice make: plain, {declared.format(shown=shown, key=key)}\n"
        f"kind gear:\n  made: make\ngear:\n  | name | made |\n  | Cap | {written} |\n"
        f"table worth:\n  | make | gold |\n  | plain | 1 |\n  | {written} | 7 |\n"
        "procedure p:\n  output result = worth(cap.made)\n"
    )
    assert rulelang.loads(rules)["p"].resolve()["result"] == 7


ORACLE = "kind answer:\n  luck = 0\nanswer:\n  | name | luck |\n  | {} | 5 |\n  | Maybe | 2 |\n"


@pytest.mark.parametrize("word", ["Yes", "no", "TRUE", "False", "Else", "If"])
def test_a_reserved_word_is_a_name_where_its_kind_is_wanted(word):
    rules = (ARMOR + ORACLE.format(word)) + (
        "choice part: head, body\n"
        "kind seer:\n  best: answer\n  some: list of answer\n  more: list of answer\n"
        "  each: answer per part\n  sure: flag\n"
        "seer:\n  | name | best | some | more | each | sure |\n"
        f"  | Sibyl | {word} | {word}, Maybe | [Maybe, {word}] |"
        f" head = {word}, else = Maybe | Yes |\n"
        f"table oracle:\n  | roll | answer |\n  | 1 | {word} |\n  | else | Maybe |\n"
    )
    found = "sibyl.best, sibyl.some[1], sibyl.more[2], sibyl.each[head], oracle(1)"
    found += ", sibyl.each[body], oracle(2)"
    assert value(rules, f"[a.luck for a in [{found}]]") == (5, 5, 5, 5, 5, 2, 2)
    assert value(rules, "sibyl.sure") is True


@pytest.mark.parametrize(("more", "last"), [("", "No"), ("option maybe = no\n", "maybe")])
def test_a_table_of_flags_stays_one_whatever_its_heading(more, last):
    table = f"table oracle:\n  | roll | answer |\n  | 1 | Yes |\n  | 2 | {last} |\n"
    rules = ARMOR + ORACLE.format("Yes") + more + table
    assert value(rules, "[oracle(1), oracle(2)]") == (True, False)


def test_a_reserved_word_in_a_formula_is_offered_backticks():
    rules = ORACLE.format("Yes") + "procedure p:\n  input said: answer = Yes\n"
    with pytest.raises(rulelang.RuleError) as caught:
        rulelang.loads(rules + "  output luck = said.luck\n")
    (problem,) = caught.value.diagnostics
    mended = edited(problem.span.source, problem.fixes[0].edits)
    assert rulelang.loads(mended.text)["p"].resolve()["luck"] == 5


def test_a_block_and_an_example_quote_a_name():
    rules = ARMOR + "armor `Chain +2` like `Chain +1`:\n  soak = 50\n"
    rules += 'example "x":\n  given worn = `Chain +2`\n  expect result == 50\n'
    assert value(rules, "worn.soak", worn="chain +2") == 50


def test_a_list_or_a_formula_that_works_is_no_name():
    rules = (
        "choice word: chain, fire, ice, fire_ice, bonus_plus_1, max_fire_ice\noption bonus = 2\n"
        "kind spell:\n  words: list of word\n  best: word\n"
        "spell:\n  | name | words | best |\n  | Storm | fire, ice | max(fire, ice) |\n"
        "table more:\n  | roll | sum |\n  | 1 | bonus + 1 |\n"
        'table said:\n  | roll | words |\n  | 1 | "fire", "ice" |\n'
    )
    assert value(rules, "storm.words") == ("fire", "ice")
    assert value(rules, "storm.best") == "ice"
    assert value(rules, "more(1)") == 3
    assert value(rules, "said(1)") == ("fire", "ice")


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("Aldric.HP", "aldric.hp"),
        ("hp[Left Arm]", "hp[left_arm]"),
        ("a.b.c", "a.b.c"),
        ("Plate (Full).soak", "plate_full.soak"),
        ("St. George Mail.soak[head]", "st_george_mail.soak[head]"),
    ],
)
def test_a_path_keeps_its_dots_and_brackets(path, key):
    assert name_key(path) == key


@pytest.mark.parametrize("text", ["", "12", "+1", "1,200", "?", "**", "a = b", "Plate (Full"])
def test_what_is_no_name(text):
    assert not is_name(text)


@pytest.mark.parametrize("at", [at for at, each in enumerate(NAMES) if not each[1].isalpha()])
@pytest.mark.parametrize("line", ["define x = {}", "define x = [chain, {}][2]"])
def test_an_unquoted_name_gets_fixes_that_name_it(line, at):
    shown = NAMES[at][1]
    with pytest.raises(rulelang.RuleError) as refusal:
        value(f"{ARMOR}{line.format(shown)}\n", "x.soak")
    (found,) = refusal.value.diagnostics
    mended = [rulelang.loads(edited(found.span.source, fix.edits).text) for fix in found.fixes]
    assert [rules["p"].resolve()["result"] for rules in mended] == [at, at]
