"""The local and the exported page, in a real browser."""

import json
import re
from fractions import Fraction
from math import comb
from pathlib import Path

import workbenches
from workbenches import AREA, BUSY, MEAN, select

from rulelang.play.export import PYODIDE_ADDRESS

ROUNDS = "#fight[aria-busy=false] .headline:first-child strong"
MEDIAN = "#fight[aria-busy=false] .headline:last-child strong"
FIRST_HEADLINE = "#odds[aria-busy=false] .headline:first-child"
#: Under this limit the heavy questions below would take hours.
UNLIMITED = ("--limit", "work=1000000000000000")


def test_edit_an_armor_make_a_typo_and_reload(start, visit, expect):
    page = visit(start())
    # A d8 less AV 5 deals 6/8, on the 13 faces that hit chain mail.
    expect(page.locator(MEAN)).to_have_text("0.49")
    expect(page.locator("#verdict")).to_contain_text("examples passed")
    page.get_by_role("button", name="Edit this armor").click()
    expect(page.locator(".painted .at-caret")).to_contain_text("Chain Mail")
    expect(page.locator(".painted .at-caret .number")).to_have_text("5")

    select(page, "5", after="| Chain Mail      | ")
    page.keyboard.type("7")
    # AV 3 lets 15/8 through, on 12 faces.
    expect(page.locator(MEAN)).to_have_text("1.13")
    expect(page.locator("#grid .current")).to_have_text("1.13")
    expect(page.locator("#verdict")).to_contain_text("examples failed")

    select(page, "ac", after="av = 10 - ")
    page.keyboard.type("acc")
    expect(page.locator("#problems")).to_contain_text("Did you mean ac?")
    expect(page.locator(".painted .error")).to_have_text("acc")
    expect(page.locator("#held")).to_be_visible()

    typed = page.input_value(AREA)
    page.reload()
    expect(page.locator(AREA)).to_have_value(typed)
    page.locator("#problems button.place").click()
    page.keyboard.press("Delete")
    page.keyboard.type("ac")
    page.keyboard.press("Delete")
    page.keyboard.press("Delete")
    expect(page.locator(MEAN)).to_have_text("1.13")


def test_every_system_and_recipe_opens_and_drafts_survive_the_trip(start, visit, expect):
    page = visit(start())
    expect(page.locator(MEAN)).to_be_visible()
    page.locator(AREA).press_sequentially("# mine\n")
    page.click("#cookbook-button")
    recipes = page.locator("#cookbook a").count()
    page.keyboard.press("Escape")
    assert recipes == len(list((Path(__file__).parents[2] / "docs/cookbook").glob("*.rules")))
    links = [page.locator("#cookbook a").nth(n) for n in range(recipes)]
    for number, link in enumerate([*links, *page.locator("#systems a").all()[::-1]]):
        if number < recipes:
            page.click("#cookbook-button")
        name = link.get_attribute("href").removeprefix("#open=")
        link.click()
        expect(page.locator("#name")).to_have_text(f"{name}.rules")
        expect(page.locator("#odds[aria-busy=false] .bars")).to_be_visible()
        if name != "hit-locations":  # its fight of 84,000 states is left unfinished
            expect(page.locator(BUSY)).to_have_count(0)
            expect(page.locator(".problem:visible")).to_have_count(0)
        else:
            assert "knight" not in page.text_content("#cards") + page.text_content("#verdict")
    assert page.input_value(AREA).startswith("# mine\nruleset")


def test_the_form_the_roll_and_the_baseline(start, visit, expect, soak):
    page = visit(start(soak))
    expect(page.locator(MEAN)).to_have_text("2.63")
    expect(page.locator(ROUNDS)).to_have_text("1.33")
    expect(page.locator("#fight figcaption")).to_have_text("25.0% still going after round 1")
    page.select_option("#cumulative", "at least")
    expect(page.locator("#odds .chance")).to_have_text(
        ["100%", "75.0%", "62.5%", "50.0%", "37.5%", "25.0%", "12.5%"]
    )

    page.click("#pin")
    select(page, "2", after="Leather | ")
    page.keyboard.type("4")
    expect(page.locator("#odds .headline").first).to_have_text("Mean1.25was 2.63")
    expect(page.locator("#fight .headline").first).to_have_text("Mean rounds2.00was 1.33")
    expect(page.locator("#grid .current small")).to_have_text("2.63")
    expect(page.locator("#examples li").first).to_contain_text("Failed")
    page.click("#unpin")

    page.get_by_title("d12, Plate:").click()
    expect(page.locator(MEAN)).to_have_text("1.75")
    page.click("#more summary")
    page.fill("[name=field-blow]", "11")
    page.click("#roll")
    expect(page.locator("#trace .outcome")).to_have_text("hp-4taken5")
    expect(page.locator("#trace .event-roll")).to_contain_text("blow = 11")

    page.fill("[name=field-damage]", "2d")
    expect(page.locator("#odds .problem")).to_be_visible()
    page.click("#reset")
    page.fill("[name=field-damage]", "d4")
    expect(page.locator(ROUNDS)).to_have_text("no end")


def test_a_link_carries_a_house_rule_its_base_and_its_inputs(start, visit, expect, house):
    address = start(house)
    page = visit(address)
    expect(page.locator(MEAN)).to_have_text("1.25")
    select(page, "4")
    page.keyboard.insert_text("1 # 🛡 é")
    page.fill("[name=field-damage]", "d4")
    expect(page.locator(MEAN)).to_have_text("1.50")
    page.click("#share")
    expect(page.locator("#sharing")).to_be_visible()
    link = page.input_value("#link")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/(site/)?#rules=[\w-]+", link)

    house.with_name("soak.rules").unlink()
    friend = visit(link)
    expect(friend.locator(MEAN)).to_have_text("1.50")
    assert friend.input_value(AREA) == page.input_value("textarea")
    with friend.expect_download() as download:
        friend.click("#save")
    assert download.value.path().read_text("utf-8") == page.input_value(AREA)

    friend.goto(link[:-30])
    expect(friend.locator("#notices")).to_contain_text("damaged")
    assert friend.input_value(AREA) == page.input_value("textarea")


def test_a_heavy_question_gives_way_and_its_answer_never_shows(start, visit, expect, soak):
    slow = "    repeat 10000 times:\n      repeat 10000 times:\n"
    slow += "        taken = mod(taken + roll(d6), 7)\n"
    heavy = soak.read_text().replace("    hp -= taken", slow + "    hp -= taken")
    soak.write_text(heavy)
    address = start(soak, *UNLIMITED, "--limit", "weight_digits=1000000000")
    page = visit(address)
    expect(page.locator("#odds[aria-busy=true]")).to_be_visible()
    page.wait_for_timeout(500)
    select(page, slow)
    page.keyboard.press("Delete")
    expect(page.locator(MEAN)).to_have_text("2.63")

    page.keyboard.press("Control+z")
    expect(page.locator(AREA)).to_have_value(heavy)
    page.wait_for_timeout(500)
    expect(page.locator("#odds")).to_have_attribute("aria-busy", "true")
    page.get_by_role("link", name="Armor Value").click()
    expect(page.locator(MEAN)).to_have_text("0.49")
    expect(page.locator(BUSY)).to_have_count(0)


def test_authors_text_stays_text(start, visit, expect, soak):
    markup = "<img src=x onerror=alert(1)></textarea><b>"
    text = re.sub('"[^"]*"', f'"{markup}"', soak.read_text())
    text = text.replace("step hurt:", f'step hurt "{markup}":').replace("== 3", "== 4")
    text = text.replace(
        "  track", f'  input constructor = 1 "{markup}"\n  input __proto__ = 1\n  track'
    )
    path = soak.with_name("<b>.rules")
    path.write_text(text.replace("taken = 0", f'taken = 0\n  output said = "{markup}"'))
    page = visit(start(path))
    page.click("#roll")
    page.click("#pin")
    page.fill("[name=field-__proto__]", "2")
    for part in ("#trace .outcome", "#trace .events", ".endings", "#examples", "#baseline"):
        expect(page.locator(part)).to_contain_text(markup)
    page.select_option("#output", "said")
    expect(page.locator("#odds[aria-busy=false] th")).to_have_text(markup)
    assert page.locator("b, img:not(h1 img)").count() == 0


def test_the_deepest_formula_and_the_longest_number(start, visit, expect, soak):
    deep = "abs(" * 90 + "9" * 40 + ")" * 90
    soak.write_text(soak.read_text().replace("max(0, blow - armor.soak)", f"{deep} + 0 * blow"))
    page = visit(start(soak))
    expect(page.locator("#odds[aria-busy=false] th")).to_have_text("9" * 40)
    select(page, "9" * 40)
    page.keyboard.insert_text("(" * 3000 + "1" + " + 1)" * 3000)
    expect(page.locator("#problems")).to_contain_text(re.compile("depth limit|too deeply nested"))
    page.keyboard.press("Control+z")
    expect(page.locator("#odds[aria-busy=false] th")).to_have_text("9" * 40)


def test_an_export_takes_pyodide_from_its_pinned_address(visit, expect, running, tmp_path):
    address = running(workbenches.exported(tmp_path, pyodide=None))
    copy = Path(workbenches.PYODIDE)
    is_up = False

    def stand_in(route):
        if is_up:
            path = copy / route.request.url.removeprefix(PYODIDE_ADDRESS)
            route.fulfill(path=path, headers={"Access-Control-Allow-Origin": "*"})
        else:
            route.abort()

    page = visit(address, lambda profile: profile.route(f"{PYODIDE_ADDRESS}*", stand_in))
    expect(page.locator("#notices")).to_contain_text("couldn't run")
    is_up = True
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(MEAN)).to_have_text("0.49")


def test_the_median_of_a_long_fight(start, visit, expect):
    page = visit(start())
    page.select_option("[name=field-armor]", "plate_mail")
    page.fill("[name=field-hp]", "40")
    # Only an 8 gets through, for 1 point, and 14 faces hit: 40 successes at 7/80 a round.
    going = {
        n: sum(comb(n, k) * Fraction(7, 80) ** k * Fraction(73, 80) ** (n - k) for k in range(40))
        for n in (453, 454)
    }
    assert going[453] > 0.5 > going[454]
    expect(page.locator(MEDIAN)).to_have_text("round 454")
    expect(page.locator("#fight figcaption")).to_have_text(
        f"{float(going[454]):.1%} still going after round 454"
    )


def test_a_fight_that_is_too_large_is_simulated_and_says_so(start, visit, expect, soak):
    healing = "    hp -= taken\n    hp += 1 when hp > 0"
    soak.write_text(soak.read_text().replace("    hp -= taken", healing))
    page = visit(start(soak))
    expect(page.locator(ROUNDS)).to_have_text(re.compile(r"1\.\d\d ±0\.0\d"))
    expect(page.locator("#fight .simulation")).to_contain_text("Simulation, not exact")
    expect(page.locator(MEAN)).to_have_text("2.63")
    expect(page.locator("#odds .simulation")).to_have_count(0)


def test_a_baseline_is_the_same_question_asked_of_the_pinned_rules(start, visit, expect):
    page = visit(start())
    expect(page.locator(MEAN)).to_have_text("0.49")
    page.click("#pin")
    select(page, "3", after="| Plate Mail      | ")
    page.keyboard.type("4")
    page.select_option("[name=field-armor]", "plate_mail")
    # AV 6 lets 3/8 through on 13 faces, and AV 7 let 1/8 through on 14.
    expect(page.locator(FIRST_HEADLINE)).to_have_text("Mean0.24was 0.09")
    expect(page.locator("#fight .headline").first).to_contain_text("was 228.57")
    expect(page.locator("#grid .current small")).to_have_text("0.09")
    expect(page.locator("#differences")).to_be_empty()

    page.select_option("#compared", "inputs")
    for _ in range(2):
        expect(page.locator(FIRST_HEADLINE)).to_have_text("Mean0.240.49 with the pinned inputs")
        expect(page.locator("#differences")).to_contain_text("armor = chain mail")
        page.reload()


def test_while_the_rules_are_the_pinned_ones_the_inputs_are_compared(start, visit, expect, soak):
    page = visit(start(soak))
    page.click("#pin")
    page.select_option("[name=field-armor]", "plate")
    expect(page.locator(FIRST_HEADLINE)).to_have_text("Mean0.382.63 with the pinned inputs")
    expect(page.locator("#fight .headline").first).to_contain_text("1.33 with the pinned inputs")
    expect(page.locator("#differences")).to_have_text("There, armor = leather.")
    select(page, "6", after="Plate   | ")
    page.keyboard.type("7")
    expect(page.locator(FIRST_HEADLINE)).to_have_text("Mean0.13was 0.38")


def test_a_baseline_says_what_the_pinned_rules_lack(start, visit, expect, soak):
    page = visit(start(soak))
    page.click("#pin")
    select(page, "procedure attack:\n")
    page.keyboard.insert_text("armor mail:\n  soak = 4\nprocedure attack:\n  input luck = 0\n")
    page.fill("[name=field-luck]", "1")
    expect(page.locator("#differences")).to_have_text("There, luck isn't used.")
    page.select_option("[name=field-armor]", "mail")
    expect(page.locator(FIRST_HEADLINE)).to_have_text("Mean1.25")
    for card in ("#odds", "#fight"):
        expect(page.locator(card)).to_contain_text("No baseline: There is no armor called mail")


def test_a_baseline_that_the_first_release_stored_opens(start, visit, expect, soak):
    page = visit(start(soak))
    page.click("#pin")
    stored = {
        "rules": {"text": soak.read_text().replace("| 2 ", "| 4 "), "name": "s.rules", "bases": {}},
        "situation": {"procedure": "attack", "inputs": {"hp": "3"}, "options": {}, "rolled": {}},
        "label": "Soak as of Jan 1, 2027, 9:00 AM, attack, hp = 3",
    }
    page.evaluate(
        """(text) => {
            const key = Object.keys(localStorage).find((key) => key.endsWith(" baseline"));
            localStorage.setItem(key, text);
        }""",
        json.dumps(stored),
    )
    page.reload()
    expect(page.locator(FIRST_HEADLINE)).to_have_text("Mean2.63was 1.25")
    expect(page.locator("#baseline span")).to_have_text("Baseline: Soak as of Jan 1, 2027, 9:00 AM")


def test_the_first_output_and_grid_come_from_the_rules_shape(start, visit, expect, soak):
    text = soak.read_text().replace("armor", "ward").replace("damage", "taken_by")
    text = text.replace("taken = 0", "harm: whole from 0 = 0\n  output taken = 1")
    soak.write_text(text.replace("    taken =", "    harm ="))
    page = visit(start(soak))
    expect(page.locator(MEAN)).to_have_text("2.63")
    for chooser, name in {"#output": "harm", "#rows": "taken_by", "#columns": "ward"}.items():
        expect(page.locator(chooser)).to_have_value(name)
    page.get_by_role("link", name="Armor Value").click()
    for chooser, name in {"#output": "taken", "#rows": "weapon", "#columns": "armor"}.items():
        expect(page.locator(chooser)).to_have_value(name)


def test_odds_come_before_colours_only_while_those_are_nearly_right(edit, expect, soak):
    page, asked = edit(soak), []
    expect(page.locator(BUSY)).to_have_count(0)
    page.on("request", lambda request: asked.append((request.post_data_json or {}).get("method")))
    select(page, "2", after="Leather | ")
    page.keyboard.press("x")
    expect(page.locator(".painted .at-caret .cell")).to_have_text(["Leather", "x"])
    asked.clear()
    select(page, "x", after="Leather | ")
    page.keyboard.press("4")
    expect(page.locator(".painted .at-caret .number")).to_have_text("4")
    assert asked[:3] == ["schema", "odds_card", "highlight"]

    expect(page.locator(BUSY)).to_have_count(0)
    asked.clear()
    select(page, "", after="| Plate   | 6    |")
    page.keyboard.insert_text("\n  | Hide | 3 |")
    expect(page.locator(".painted .at-caret .number")).to_have_text("3")
    assert asked[0] == "highlight"
