from html.parser import HTMLParser

import click
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

import rulelang
from rulelang import shipped
from rulelang.check.expressions.functions import BUILT_IN
from rulelang.report.document.blocks import Bullets, Section, Table, plain
from rulelang.report.document.html import as_html
from rulelang.report.document.markdown import as_markdown
from rulelang.report.document.text import as_text
from rulelang.report.handout.page import handout
from rulelang.report.handout.phrases import FUNCTIONS

COOKBOOK = sorted(shipped.COOKBOOK.glob("*.rules"))


def blocks(section, sort):
    for block in section.blocks:
        if isinstance(block, sort):
            yield block
        if isinstance(block, Section):
            yield from blocks(block, sort)


def lines(items, margin=""):
    for item in items:
        yield margin + plain(item.words)
        yield from lines(item.inside, margin + "  ")


def steps(text, **options):
    page = handout(rulelang.loads(text, options=options), as_typed=True)
    found = (step for step in blocks(page, Section) if step.role == "step")
    return [line for step in found for line in lines(next(blocks(step, Bullets)).items)]


def text_of(page, width=80):
    return click.unstyle(as_text(page, width))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("a - (b - 1)", "a - (b - 1)"),
        ("(a - b) - 1", "a - b - 1"),
        ("(a + b) * 2", "(a + b) * 2"),
        ("-(a + b)", "-(a + b)"),
        ("max(0, a - b)", "a - b, but at least 0"),
        ("min(a, 5) + 1", "(a, but at most 5) + 1"),
        ("min(a, b + 1)", "the lower of a and (b + 1)"),
        ("max(a, b, 1)", "the highest of a, b and 1"),
        ("round_up(a / 2) * 3", "(a / 2, rounded up) * 3"),
        ("sum(xs + xs)", "the total of (xs + xs)"),
        ("sum([n for n in xs if n > a])", "the total of n for each n in xs where n is more than a"),
        ("explode(d100, on = 96 to 100)", "d100, exploding on 96 to 100"),
        ("explode(d6, 2, on = [5, 6])", "d6, exploding on 5 or 6 at most 2 times"),
        ("extra_dice(3d6, on = 1)", "3d6, with an extra die for each that shows 1"),
        (
            "drop_lowest(extra_dice(4d6), 1)",
            "(4d6, with an extra die for each top face), dropping the lowest 1",
        ),
        ("highest_roll(d8) - 1", "(the highest possible roll of d8) - 1"),
        ("copy_of(a) * 2", "a * 2"),
        ("copy_of(a + b) * 2", "(a + b) * 2"),
        ("4d6d1", "4d6dl1"),
        ("2d6!!", "2d6!!"),
        ("if f then a else b", "a if f is yes; otherwise b"),
        ("not a < b", "yes if a is at least b, otherwise no"),
        ("not f", "yes if f is no, otherwise no"),
        ("f and (a == 1 or b != 2)", "yes if f is yes and (a is 1 or b isn't 2), otherwise no"),
        ("not (f or a <= 1)", "yes if it isn't so that (f is yes or a is at most 1), otherwise no"),
        ("f and a in [1, 2]", "yes if f is yes and (a is 1 or 2), otherwise no"),
        ("a not in 1 to 3", "yes if a isn't from 1 to 3, otherwise no"),
        ("all([n > 0 for n in xs])", "yes if n is more than 0, for every n in xs, otherwise no"),
    ],
)
def test_formulas_in_words_keep_their_grouping(formula, words):
    text = f"""procedure p:
  input a = 1
  input b = 2
  input f = no
  input xs = [1, 2]
  step s: x = {formula}
example "Reads it":
  expect x == x
"""
    assert steps(text) == [f"x is {words}."]


def test_every_built_in_function_has_words():
    assert {name for name, _ in FUNCTIONS} == set(BUILT_IN)


def test_modifiers_stand_where_they_apply():
    text = """procedure p:
  input power = 1
  output taken = 0
  modifier last after hurt: taken -= 1
  modifier cover as shelter: blow -= 2
  modifier wall as shelter "A wall": blow -= 4 when power < 3
  modifier rage: power *= 2
  step hurt:
    repeat power times:
      blow = roll(d6)
      taken += blow
"""
    assert steps(text) == [
        "Rage.",
        "  Multiply power by 2.",
        "Do this power times:",
        "  Roll d6 for blow.",
        "  Of these, only the largest bonus and the largest penalty count:",
        "    Cover.",
        "      Take 2 from blow.",
        "    Wall. A wall.",
        "      If power is less than 3, take 4 from blow.",
        "  Add blow to taken.",
        "Last.",
        "  Take 1 from taken.",
    ]


SWITCHED = """choice style: flat, rolled, none
option style: style = flat
option criticals = no
procedure p:
  input luck = 1
  output taken = 5
  output critical = no
  step armor:
    if style is flat:
      taken -= 2
    else if luck > 0 and style not in [none]:
      taken -= roll(d4)
  step finish:
    critical = luck > 5 when criticals
    taken *= 2 when critical
"""


def test_only_the_rules_in_force_are_shown():
    assert steps(SWITCHED) == ["Take 2 from taken."]
    assert steps(SWITCHED, style="none") == []
    assert steps(SWITCHED, style="rolled", criticals=True) == [
        "If luck is more than 0: Take a roll of d4 from taken.",
        "critical is yes if luck is more than 5, otherwise no.",
        "If critical is yes, multiply taken by 2.",
    ]


def test_a_value_that_the_caller_or_a_modifier_can_set_is_not_ruled_out():
    doubling = "If critical is yes, multiply taken by 2."
    assert doubling in steps(SWITCHED.replace("output critical", "track critical"))
    assert doubling in steps(SWITCHED + "  modifier fate before finish: critical = yes\n")


def test_a_modifier_of_a_guarded_line_applies_only_when_the_line_does():
    text = """option keen = no
procedure p:
  input hit = yes
  output damage = 0
  modifier strong: damage += 2
  modifier edge as magic: damage += 1 when keen
  step strike: damage = roll(d6) when hit
"""
    strong = ["If hit is yes:", "  Roll d6 for damage.", "  Strong.", "    Add 2 to damage."]
    assert steps(text) == strong
    assert steps(text, keen=True) == [*strong, "  Edge.", "    Add 1 to damage."]
    assert steps(text.replace("+= 2", "+= 2 when keen")) == ["If hit is yes, roll d6 for damage."]
    assert steps(text.replace("when hit", "when keen")) == []


def test_a_modifier_of_a_guarded_call_applies_only_when_the_call_is_made():
    text = """procedure p:
  input hit = yes
  output total = 0
  modifier strong: total += 2
  step strike: total = q().dealt when hit
procedure q:
  output dealt = 1
"""
    assert steps(text) == [
        "If hit is yes:",
        "  total is (the result of Q)'s dealt.",
        "  Strong.",
        "    Add 2 to total.",
    ]


@pytest.mark.parametrize(
    "setting",
    [
        "if armored:\n      harm: severity = scratch\n    else:\n      harm: severity = wound",
        "harm = if armored then scratch else wound",
        "harm = scratch\n    repeat 2 times: harm = roll(die([scratch, wound]))",
        "harm = scratch\n    for each level in severity: harm = level when not armored",
        "other = wound\n    harm = scratch\n    harm = other when not armored",
    ],
)
def test_a_rule_for_a_result_that_can_come_about_is_shown(setting):
    text = f"""choice severity: scratch, wound
option gritty = yes
procedure p:
  input armored = no
  output taken = 0
  step strike:
    {setting}
    taken = 5 when harm is wound
    taken += 1 when gritty
"""
    assert steps(text)[-2:] == ["If harm is wound, taken is 5.", "Add 1 to taken."]


@pytest.mark.parametrize(
    "test", ["over(2)", "bands(level) == 9", "level * 2 > 4", "luck > 0 and over(2)", "mail.heavy"]
)
def test_whatever_the_engine_works_out_on_load_is_settled(test):
    text = f"""option level = 1
define over(n) = level > n
kind armor:
  heavy: flag
armor mail: heavy = level > 2
table bands:
  | level | band |
  | 1-2   | 0    |
  | 3+    | 9    |
procedure p:
  input luck = 1
  output taken = 0
  step s: taken = luck when {test}
"""
    assert steps(text) == []
    assert steps(text, level=3)[0].endswith("taken is luck.")


def test_what_follows_a_certain_stop_or_refusal_is_left_out():
    text = """option simple = yes
procedure p:
  input magic = no
  output taken = 0
  step first:
    require not simple else "No magic here." when magic
    stop when simple
  step second: taken = 1
"""
    assert steps(text) == ['If magic is yes, this isn\'t allowed. ("No magic here.")', "Stop here."]
    assert steps(text, simple=False) == ["taken is 1."]


def test_an_ending_or_a_filter_that_an_option_switches_off_is_left_out():
    text = """option morale = no
procedure p:
  input xs = [1, 2]
  track hp = 9
  until hp <= 0 "down"
  until hp <= 3 and morale "flees"
  step s: hp -= sum([x for x in xs if not morale])
"""
    assert steps(text) == ["Take (the total of x for each x in xs) from hp."]
    assert "Flees" not in text_of(handout(rulelang.loads(text)))
    assert "Flees when hp is at most 3" in text_of(
        handout(rulelang.loads(text, options={"morale": True}))
    )


def test_dice_are_still_rolled_beside_a_table_called_roll():
    text = """table roll:
  | face | harm |
  | 1+   | 2    |
procedure p:
  output taken = 0
  step s: taken = roll(roll(d6))
"""
    assert steps(text) == ["taken is the Roll table's value for (a roll of d6)."]


def test_a_modifier_follows_each_line_that_takes_it_and_a_run_of_members_has_words():
    text = """choice part: head, thorax, belly, hip
procedure p:
  input struck: part = head
  output taken = 0
  modifier strong: taken += 2
  step s:
    if struck in thorax to hip: taken = 1 with modifiers
    else: taken = 3 with modifiers
"""
    strong = ["  Strong.", "    Add 2 to taken."]
    assert steps(text) == [
        *("If struck is from thorax to hip:", "  taken is 1.", *strong),
        *("Otherwise:", "  taken is 3.", *strong),
    ]


def test_a_default_that_reads_a_track_says_when():
    text = """procedure p:
  track hp = 9
  input most = hp at start
  input left = hp each round
  step s: hp -= min(most, left)
"""
    shown = text_of(handout(rulelang.loads(text)))
    assert "most: Unless stated, hp, at the start of the fight." in shown
    assert "left: Unless stated, hp, anew each round." in shown


def test_tables_have_their_values_worked_out_and_written_as_the_author_would():
    text = """option thick = 1
kind armor:
  soak: whole
  share: number = 0
  weight: number = 1
  bonus = 0
  doubled = 2 * soak
armor:
  | name       | soak      | share | weight | bonus |
  | Chain Mail | thick + 2 | 12.5% | 1.5    | +1    |
  | Rags       | 0         |       |        | -1    |
table hurt:
  | roll | harm      |
  | 1-2  | thick * 2 |
  | 3+   | 9         |
"""
    page = handout(rulelang.loads(text, options={"thick": 3}), as_typed=True)
    options, armor, hurt = ([list(row) for row in table.rows] for table in blocks(page, Table))
    assert options == [["thick", "3"]]
    assert armor == [
        ["Chain Mail", "5", "12.5%", "1.5", "+1", "10"],
        ["Rags", "0", "0%", "1", "-1", "0"],
    ]
    assert hurt == [["1 to 2", "6"], ["3 or more", "9"]]


def test_a_long_list_is_cut_short_and_says_so():
    (table,) = blocks(handout(rulelang.loads("option xs = 1 to 5000")), Table)
    assert table.rows[0][1].endswith("99, 100, and 4,900 more")


def test_one_procedure_brings_what_it_needs_and_no_more():
    rules = rulelang.load("armor-value")

    def titles(procedure):
        return {b.title for b in handout(rules, procedure).blocks if isinstance(b, Section)}

    assert {"Attack", "Wearing", "Armor", "Weapon", "Bulk"} <= titles("attack")
    assert titles("attack").isdisjoint({"Spell", "Recover"})
    assert titles("recover").isdisjoint({"Attack", "Armor", "Weapon", "Bulk"})


def test_a_wide_table_is_split_and_loses_no_cell():
    fields = [f"field_{n}" for n in range(20)]
    text = "kind armor:\n" + "".join(f"  {name} = {1000 + n}\n" for n, name in enumerate(fields))
    page = handout(rulelang.loads(text + "armor 鎖帷子: field_0 = 1000\n"), as_typed=True)
    shown = text_of(page).splitlines()
    rows = [line.split() for line in shown if "1" in line and line.startswith("鎖帷子")]
    assert [cell for row in rows for cell in row[1:]] == [str(1000 + n) for n in range(20)]
    assert len(rows) > 1 and max(map(cell_len, shown)) <= 80
    assert as_html(page).count("<table") == 2


@pytest.mark.parametrize("name", [*rulelang.bundled(), *(file.name for file in COOKBOOK)])
def test_shipped_rules_fit_the_terminal_and_name_every_entry(name):
    file = next((file for file in COOKBOOK if file.name == name), None)
    rules = rulelang.loads(file.read_text("utf-8")) if file else rulelang.load(name)
    text = text_of(handout(rules, as_typed=True))
    assert max(map(cell_len, text.splitlines())) <= 80
    written = rules.program.declared.procedures.values()
    assert all(key in text for procedure in written for key in procedure.ports)
    page = Page(as_html(handout(rules))).text
    for entries in rules.instance.entries.values():
        assert all(entry.spelling.replace("_", " ") in page for entry in entries)
    assert all(source in page for source in rules.program.declared.sources)


@pytest.mark.parametrize(
    "words",
    [
        "<script>alert(1)</script><img src=x> &amp;",
        "[link](x) ![picture](x) *stars* _low_ `code` | pipe ~~gone~~",
        "# {} {0} [bold]rich[/bold] :smile: end",
        "1. - > list",
    ],
)
def test_authors_text_stays_text(words):
    said = f'"{words}"'
    text = f"""ruleset {said}
about {said}
source {said}
option cry = {said} {said}
kind armor {said}:
  motto: text {said}
armor mail {said}: motto = {said}
procedure p {said}:
  input armor = mail {said}
  track hp = 3
  output heard = cry
  until hp <= 0 {said}
  step s {said}:
    require hp > 0 else {said}
    heard = {said} {said}
  modifier m after s {said}: hp -= 1
"""
    page = handout(rulelang.loads(text))
    harmless = handout(rulelang.loads(text.replace(words, "Harmless")))
    markdown = MarkdownIt().enable(["table", "strikethrough"])
    for render in (as_html, lambda document: markdown.render(as_markdown(document))):
        found, expected = Page(render(page)), Page(render(harmless))
        assert (found.tags, found.attributes) == (expected.tags, expected.attributes)
        assert found.text.split() == expected.text.replace("Harmless", words).split()
    assert text_of(page, 400).count(words) == text_of(harmless, 400).count("Harmless")


def test_terminal_codes_in_a_file_are_not_passed_on():
    page = handout(rulelang.loads('ruleset "a\x1b]0;b\x07"\nabout "\x1b[2J"\noption x = "\x1b[2J"'))
    for written in (as_text(page, 80), as_markdown(page), as_html(page)):
        assert "\x1b]" not in written and "\x1b[2J" not in written and "\x07" not in written


def test_the_page_needs_no_other_file():
    html = as_html(handout(rulelang.load("armor-die")))
    page = Page(html)
    assert page.tags.isdisjoint({"script", "link", "img"}) and "url(" not in html
    assert page.attributes.isdisjoint({"src", "href"})


def test_a_decision_says_who_picks_from_what_and_what_they_usually_pick():
    assert steps("""
choice swing: quick, heavy
procedure attack:
  track hp = 7
  input held = [6, 4]
  step defend:
    attacker chooses swing from [quick, heavy] usually quick
    defender chooses blocks usually hp < 3 "Give up the shield?"
    knight chooses spent from 0 to hp usually 0
    knight chooses die from held usually max(held)
    hp -= spent + die when blocks and swing is heavy
""")[:4] == [
        "The attacker chooses swing: quick or heavy. Usually quick.",
        "The defender chooses blocks: yes or no. Usually yes if hp is less than 3. "
        "Give up the shield?",
        "Knight chooses spent: any number from 0 to hp. Usually 0.",
        "Knight chooses die: any one of held. Usually the highest of held.",
    ]


PARTY = """
extends "armor-value"
kind fighter for attack:
  cost = 1
fighter:
  | name   | weapon         | hp  |
  | Aldric | mace           | 10  |
  | Troll  | claw then bite | 8   |
  | Goblin |                | 2d4 |
battle ambush:
  side heroes targets lowest hp: aldric
  side raiders targets chosen: troll, 2 goblin
  order together
  given goblin.armor = hide
"""


@pytest.mark.parametrize("only", [None, "ambush"])
def test_a_battle_tells_who_fights_and_how_with_none_of_its_plumbing(only):
    page = handout(rulelang.loads(PARTY), only)
    sections = {section.title: section for section in blocks(page, Section)}
    (table,) = blocks(sections["Fighter"], Table)
    assert [list(row) for row in (table.header, *table.rows)] == [
        ["name", "weapon", "hp", "cost"],
        ["Aldric", "Mace", "10", "1"],
        ["Troll", "Claw, then Bite", "8", "1"],
        ["Goblin", "Long Sword", "2d4", "1"],
    ]
    told = " ".join(line for b in blocks(sections["Ambush"], Bullets) for line in lines(b.items))
    for words in (
        "Heroes: Aldric. Each attacks the standing foe with the lowest hp",
        "Raiders: Troll and Goblin (2 of them). Each attacks whichever standing foe the side",
        "Heroes act first and Raiders second, but nobody falls until the round ends",
        "Goblin's armor is Hide",
        "down when hp is at most 0 or when standing stun is at least hp",
    ):
        assert words in told
    whole = as_markdown(page)
    assert "Attack" in sections and "goblin_1" not in whole and "goblin 1" not in whole.lower()
    assert "**attack bonus** (the attacker's)" in whole


def test_the_players_version_has_the_tables_and_what_each_step_says_of_itself():
    rules = rulelang.loads(
        "option gritty = no\n"
        "kind armor:\n  soak: whole\narmor:\n  | name | soak |\n  | Hide | 2 |\n"
        "procedure attack:\n  input armor = hide\n  output taken = 0\n"
        '  modifier lucky after hurt "One less": taken -= 1\n'
        '  step hurt "Roll, less soak":\n    taken = roll(d6) - armor.soak\n'
        '  step bleed "Only if gritty":\n    taken += 1 when gritty\n'
        "  step floor:\n    stop when taken < 0\n"
    )
    page = handout(rules, brief=True)
    assert [list(row) for table in blocks(page, Table) for row in table.rows] == [["Hide", "2"]]
    assert [line for each in blocks(page, Bullets) for line in lines(each.items)] == [
        "1. Hurt. Roll, less soak.",
        "  Lucky. One less.",
        "2. Floor.",
        "  If taken is less than 0, stop here.",
    ]


def test_the_players_version_says_which_options_were_switched(tmp_path):
    def options(rules):
        found = blocks(handout(rules, brief=True), Table)
        return [row[:2] for table in found if table.header[0] == "option" for row in table.rows]

    base = rulelang.load("armor-die")
    assert options(base) == options(base.with_options({"armor_rule": "armor_die"})) == []
    assert options(base.with_options({"armor_rule": "flat"})) == [["armor rule", "flat"]]
    house = tmp_path / "house.rules"
    house.write_text('extends "armor-die"\nchange option over_six = excess\n')
    assert options(rulelang.load(house)) == [["over six", "excess"]]


@pytest.mark.parametrize(
    ("name", "title"),
    [("wounds", "Wounds table"), ("wound_table", "Wound table"), ("hit_chart", "Hit chart")],
)
def test_a_table_is_called_one_once(name, title):
    text = f"table {name}:\n  | d2 | harm |\n  | 1 | 3 |\n  | 2 | 5 |\n"
    text += "procedure p:\n  input face = 1\n  output harm: whole\n"
    text += f"  step s:\n    harm = {name}(face)"
    assert steps(text) == [f"harm is the {title}'s value for face."]


@pytest.mark.parametrize("brief", [False, True])
def test_a_modifier_is_shown_though_there_is_no_step(brief):
    rules = rulelang.loads('procedure p:\n  output t = 1\n  modifier lucky "One more": t += 1\n')
    assert "Lucky. One more." in text_of(handout(rules, brief=brief))
