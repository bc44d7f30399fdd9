"""Battles, best play, the audit and a told fight; and taking a result out of the page."""

import csv
import io
import re

import pytest
from workbenches import AREA, BROWSERS, BUSY, MEAN, select, until

from rulelang.shipped import COOKBOOK

DUEL = (COOKBOOK / "duel.rules").read_text("utf-8")
WINS = "#wins[aria-busy=false] .headline"
SWING = """\
procedure attack:
  track hp = 7
  until hp <= 0
  step strike:
    attacker chooses wild usually no
    natural = roll(d20)
    stop when natural < 10
    hp -= if wild then roll(d10) else roll(d4) + 3
    hp -= roll(if wild then d10 else d4) when natural == 20
"""


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path().read_bytes()


def test_a_battle_its_order_and_one_fight_told(show, expect):
    page = show(DUEL)
    page.click("#open-battle")
    for fighter in ("knight", "ogre"):
        page.fill(f"[name='field-{fighter}.hp']", "1")
    # The knight hits on 60% and the ogre on 50%: 0.6 / 0.8 going first, and 0.3 / 0.8 second.
    expect(page.locator(WINS)).to_have_text(["law75.0%", "chaos25.0%"])
    expect(page.locator("#wins")).to_contain_text("Order: law first")
    page.click("#pin")
    page.select_option("#order", "random")
    expect(page.locator(WINS).first).to_have_text("law56.3%75.0% with the pinned inputs")
    page.select_option("#order", "together")
    expect(page.locator(f"{WINS} strong")).to_have_text(["37.5%", "25.0%", "37.5%"])
    page.select_option("#rows", "knight.needed")
    page.fill("#rows-range", "1, 21")
    page.keyboard.press("Enter")
    page.click("#unpin")
    expect(page.locator("#grid[aria-busy=false] tbody td")).to_have_text(["50%", "0%"])

    page.click("#open-story")
    expect(page.locator("#story li").first).to_contain_text("Knight strikes Ogre")
    expect(page.locator("#story h3").last).to_contain_text(re.compile(r"After \d+ rounds?: "))
    assert "--seed" not in page.text_content("#story")


def test_any_two_sides_fight_without_a_written_battle(show, expect):
    page = show()
    page.click("#open-battle")
    # Each fells the other on 6 faces of 8, so the first wins 1 / (1 + 1/4) of the time.
    expect(page.locator(f"{WINS} strong")).to_have_text(["80.0%", "20.0%"])
    page.fill("[name='side b']", "2 dragon")
    page.keyboard.press("Enter")
    expect(page.locator("#no-subject")).to_contain_text("no combatant called dragon")
    expect(page.locator("#wins")).to_be_hidden()
    page.fill("[name='side b']", "2")
    page.keyboard.press("Enter")
    expect(page.locator("#wins[aria-busy=false]")).to_contain_text("Who is left")


def test_best_play_waits_for_a_click_and_its_formula_gives_its_figure(show, expect):
    page = show(SWING)
    page.click("#open-best")
    page.select_option("#goal", label="least rounds")
    # 15699/5324 and 1495/484.
    figures = page.locator("#best[aria-busy=false] table").first.locator(".figure")
    expect(figures).to_have_text(["2.95", "3.09"])
    formula = page.text_content("#best pre")
    select(page, "no", after="usually ")
    page.keyboard.insert_text(formula)
    expect(page.locator("#fight[aria-busy=false] strong").first).to_have_text("2.95")
    expect(page.locator("#best .stale")).to_be_visible()
    expect(figures).to_have_text(["2.95", "3.09"])
    page.click("#best .again")
    expect(figures).to_have_text(["2.95", "2.95"])

    page.click("#more summary")
    page.fill("[name=field-wild]", "no")
    expect(page.locator("#fight[aria-busy=false] strong").first).to_have_text("3.09")


def test_a_click_shows_a_finding_and_it_follows_the_edit_that_mends_it(show, expect):
    text = show.soak.replace("| 6 ", "| 8 ").replace("input armor", "defender input armor")
    page = show(
        text.replace("  step hurt", "  modifier idle: taken += 1 when taken < 0\n  step hurt")
    )
    page.click("#open-audit")
    page.locator("#audit summary", has_text="idle").click()
    expect(page.locator("#audit summary:not(:has(strong))")).to_have_count(0)
    page.locator("#audit .answer .place").click()
    expect(page.locator(".painted .at-caret")).to_contain_text("modifier idle")
    page.locator("#audit summary", has_text="immune").click()
    expect(page.locator("#audit .answer")).to_contain_text("hp is always 1")
    select(page, "8", after="Plate   | ")
    page.keyboard.type("7")
    expect(page.locator("#audit .answer")).to_contain_text("12.50%")
    expect(page.locator("#audit .stale")).to_be_visible()


def test_an_edit_drops_an_audit_that_is_under_way(show, expect):
    page = show('extends "armor-value"\nchange armor chain_mail:\n  ac = 5\n')
    expect(page.locator(MEAN)).to_have_text("0.49")
    # In one turn of the page, so that the audit can't have been answered.
    page.evaluate(
        """(area) => {
            document.getElementById("open-audit").click();
            const field = document.querySelector(area);
            field.value = field.value.replace("5", "7");
            field.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));
        }""",
        AREA,
    )
    expect(page.locator(MEAN)).to_have_text("1.13")
    expect(page.locator("#audit .stale")).to_be_visible()
    expect(page.locator("#audit .finding")).to_have_count(0)


def test_every_card_is_copied_in_every_form_and_text_stays_text(show, expect):
    hostile = "=SUM(1)<img src=x>\u00e9"
    text = show.soak.replace('"Soak"', f'"{hostile}"').replace("Leather stops two", hostile)
    text = text.replace(
        "    hp -=", "    defender chooses ducks usually no\n    stop when ducks\n    hp -="
    )
    page = show(text.replace("| 6 ", "| 8 "))
    for button in ("#roll", "#open-story", "#open-best", "#open-audit"):
        page.click(button)
    expect(page.locator("#audit .finding").first).to_be_visible()
    expect(page.locator(BUSY)).to_have_count(0)
    tables = {}
    for card in ("trace", "story", "best", "audit", "odds", "fight", "grid", "examples"):
        page.click(f"#{card} .copy")
        page.check("#copying [value=markdown]")
        expect(page.locator("#copied")).to_be_visible()
        assert page.input_value("#copied").startswith("## ")
        assert not re.search(r"(?<!\\)<img", page.input_value("#copied"))
        page.check("#copying [value=csv]")
        expect(page.locator("#copied")).not_to_have_value(re.compile("^##"))
        tables[card] = list(csv.reader(io.StringIO(page.input_value("#copied"))))
        assert tables[card][1:] and len(set(map(len, tables[card]))) == 1
        if card == "examples":
            assert downloaded(page, "#save-result").startswith(b"\xef\xbb\xbfexample,verdict\r\n")
        page.check("#copying [value=picture]")
        expect(page.locator("#picture canvas")).to_be_visible()
        page.keyboard.press("Escape")
    assert tables["examples"][1] == [f"'{hostile}", "passed"]
    assert tables["odds"][1:3] == [["taken", "0", "0.25", "1"], ["taken", "1", "0.125", "0.75"]]
    assert ["d8", "2.625", "0"] in tables["grid"]
    assert page.locator("img:not(h1 img)").count() == 0


@pytest.mark.parametrize("browser", BROWSERS, indirect=True)
def test_a_picture_has_the_cards_bars_and_a_handout_prints(edit, expect, soak):
    page = edit(soak, color_scheme="light")
    page.click("#odds .copy")
    page.check("#copying [value=picture]")
    # The length of each run of the bars' colour, down the picture. A 0 is twice as likely as a 1.
    lengths = page.locator("#picture canvas").evaluate(
        """(canvas) => {
            const { width, height } = canvas;
            const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
            const rows = Array(height).fill(0);
            for (let n = 0; n < data.length; n += 4) {
                const isBar = `${data.slice(n, n + 3)}` === "106,87,232";
                rows[Math.floor(n / 4 / width)] += isBar;
            }
            const isInBar = (n) => rows[n] > 100;
            return rows.filter((_, n) => isInBar(n) && isInBar(n - 9) && !isInBar(n - 10));
        }"""
    )
    assert [round(length / lengths[0], 1) for length in lengths] == [1] + [0.5] * 6
    page.keyboard.press("Escape")

    page.click("#open-handout")
    inside = "document.querySelector('iframe').contentWindow"
    heading = f"{inside}.document.querySelector('h1')"
    until(page, f"{heading} && {inside}.getComputedStyle({heading}).color === 'rgb(124, 33, 25)'")
    page.evaluate(f"void ({inside}.print = () => (window.printed = true))")
    page.click("#print")
    assert page.evaluate("window.printed")


def test_a_handout_is_never_of_an_earlier_text(show, expect):
    page = show()
    select(page, "soak", after="armor.")
    page.keyboard.insert_text("saok")
    page.click("#open-handout")
    expect(page.locator("#handout .status")).to_contain_text("no field called saok")
    expect(page.locator("#print")).to_be_hidden()


def test_the_players_handout_of_armor_value_is_two_pages(show, expect):
    page = show('extends "armor-value"\n')
    page.click("#open-handout")
    handout = page.frame_locator("iframe").locator("main")
    pages = {}
    for length in ("full", "brief"):
        page.check(f"#handout [value={length}]")
        expect(handout.locator(".sheet")).to_have_count(int(length == "brief"))
        expect(handout).to_contain_text("Chain Mail")
        paper = page.context.new_page()
        paper.set_content(downloaded(page, "#save-html").decode())
        printed = (paper.pdf(format=size) for size in ("A4", "Letter"))
        pages[length] = max(len(re.findall(rb"/Type /Page\b", pdf)) for pdf in printed)
        paper.close()
    assert pages["brief"] <= 2 < pages["full"]
