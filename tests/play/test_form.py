"""The form, the heat map and the verdict, where they could mislead; and a small screen."""

from itertools import count

import pytest
from workbenches import AREA, BUSY, MEAN, fragment, select, until

CELLS = "#grid[aria-busy=false] tbody td"
LABELS = "#grid[aria-busy=false] tbody th"


def test_a_fixed_roll_blanks_only_the_cells_that_cannot_roll_it(show, expect):
    page = show(settings={"rolled blow": "7", "inputs hp": "3"})
    # d4, d6, d8, d10, d12 and 2d6, against armor 2 and 6.
    expect(page.locator(CELLS)).to_have_text(["", ""] * 2 + ["5.00", "1.00"] * 4)
    expect(page.locator("#grid")).to_contain_text("In every cell: hp = 3, blow rolled 7.")
    expect(page.locator("#grid .problem")).to_have_count(0)


def test_endless_cells_are_the_darkest_and_the_keyboard_reaches_each(show, expect):
    page = show(settings={"figure": "rounds"})
    expect(page.locator(f"{CELLS}.hot").first).to_have_text("∞")
    page.focus("#grid .copy")
    page.keyboard.press("Tab")
    expect(page.locator("#grid .current")).to_be_focused()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(MEAN)).to_have_text("1.75")
    expect(page.locator("#grid[aria-busy=false] .current")).to_be_focused()


def test_a_numbers_range_has_the_forms_value_and_can_be_set(show, expect):
    text = show.soak.replace("  track", "  input weight: number from 0 = armor.soak\n  track")
    page = show(text.replace("- armor.soak", "- round_down(weight)"), settings={"rows": "weight"})
    page.fill("[name=field-weight]", "40.5")
    expect(page.locator(LABELS)).to_have_text([*map(str, range(36, 44)), "40.5"])
    expect(page.locator("#grid .current")).to_have_text("0")
    page.fill("#rows-range", "0..6:3")
    page.keyboard.press("Enter")
    expect(page.locator(CELLS)).to_have_text(["4.50"] * 2 + ["1.88"] * 2 + ["0.38"] * 2)


def test_half_a_number_is_no_error_and_a_track_takes_dice(show, expect):
    text = show.soak.replace("  track", "  input bonus = 0\n  track")
    page = show(text.replace("blow - armor", "blow + bonus - armor"))
    for name in ("hp", "bonus"):
        page.locator(f"[name=field-{name}]").select_text()
        page.keyboard.type("-")
        expect(page.locator(MEAN)).to_have_text("2.63")
        expect(page.locator(BUSY)).to_have_count(0)
        expect(page.locator("#cards .problem")).to_have_count(0)
    page.keyboard.type("2")
    expect(page.locator(MEAN)).to_have_text("1.25")
    page.click("#reset")
    page.locator("[name=field-hp]").press("ArrowUp")
    # From 1 it takes 4/3 rounds. From 2, a 1 in 8 leads there: (1 + 1/8 × 4/3) / (3/4) = 14/9.
    rounds = page.locator("#fight[aria-busy=false] strong").first
    expect(rounds).to_have_text("1.56")
    page.fill("[name=field-hp]", "d2")
    expect(rounds).to_have_text("1.44")


def test_each_procedure_keeps_its_own_inputs(show, expect):
    spell = "procedure spell:\n  input damage: dice = 2d6\n  output taken = 0\n"
    page = show(show.soak + spell + "  step s:\n    taken = roll(damage)\n")
    page.fill("[name=field-damage]", "d4")
    for procedure, mean in [("spell", "7.00"), ("attack", "0.75")]:
        page.select_option("#procedure", procedure)
        expect(page.locator(MEAN)).to_have_text(mean)


def test_a_failure_in_a_run_is_in_the_verdict(show, expect):
    page = show(show.soak.replace("    hp -= taken", "    hp -= round_down(taken / (blow - 1))"))
    page.locator("#verdict").get_by_role("button", name="A run fails").click()
    expect(page.locator(".painted .at-caret.has-error")).to_contain_text("blow - 1")
    assert "No mistakes" not in page.text_content("#verdict")
    select(page, "- 1", after="(blow ")
    page.keyboard.type("+ 1")
    expect(page.locator("#verdict")).to_contain_text("No mistakes")
    page.fill("[name=field-damage]", "2d")
    expect(page.locator("#odds .problem")).to_be_visible()
    expect(page.locator("#verdict")).to_contain_text("No mistakes")


def test_an_input_that_is_still_to_be_given_is_no_mistake(show, expect):
    page = show(show.soak.split("example")[0].replace("dice = d8", "dice"))
    expect(page.locator("#odds .problem")).to_contain_text("Fill it in above.")
    expect(page.locator("#verdict")).to_have_text("No mistakes")
    page.fill("[name=field-damage]", "d4")
    expect(page.locator(MEAN)).to_have_text("0.75")


def test_an_axis_holds_a_number_too_long_for_a_float(show, expect):
    huge = "1" + "0" * 25
    text = show.soak.replace("  track", "  input bonus = 0\n  track").replace("0, b", "0, bonus, b")
    page = show(text, settings={"inputs bonus": huge, "rows": "bonus"})
    expect(page.locator("#grid[aria-busy=false] tbody th")).to_have_text([huge])


def test_the_mistakes_leave_the_typed_line_in_view(show, expect):
    page = show("#\n" * 60 + show.soak)
    page.locator(AREA).press("Control+End")
    page.keyboard.type("define x = (")
    expect(page.locator("#problems .problem").first).to_be_visible()
    until(
        page,
        """document.querySelector(".painted .at-caret")?.getBoundingClientRect().bottom <=
            document.getElementById("problems").getBoundingClientRect().top""",
    )


@pytest.mark.parametrize("key", ["S", "ы"])
def test_ctrl_s_with_caps_lock_or_another_alphabet(show, key):
    page = show()
    with page.expect_download() as download:
        event = {"key": key, "code": "KeyS", "ctrlKey": True, "bubbles": True}
        page.locator(AREA).dispatch_event("keydown", event)
    assert download.value.path().read_text() == show.soak


def test_a_small_screen_shows_the_roll_and_reaches_the_drafts(show, expect):
    page = show('extends "armor-value"\n')
    for width in (1000, 340):
        page.set_viewport_size({"width": width, "height": 700})
        for button in ("#new", "#drafts-button", "#cookbook-button", "#save"):
            expect(page.locator(button)).to_be_in_viewport(ratio=1)
    page.click("#more summary")
    page.click("#roll")
    expect(page.locator("#trace .outcome")).to_be_in_viewport(ratio=1)
    page.click("#open-battle")
    expect(page.locator("#wins[aria-busy=false]")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_link_survives_a_forum(show, expect):
    page = show()
    links = (fragment("old.rules", f"{show.soak}# {n}\n") for n in count())
    link = next(each for each in links if each.endswith("_"))
    for posted in (link, link + ".", link + ")", link + "%29.", link[:-1]):
        show()
        page.evaluate("to => (location.hash = to)", posted)
        expect(page.locator("#name")).to_have_text("old.rules")
        assert page.input_value(AREA).startswith("#") == (posted != link), "they share one draft"
        page.locator(AREA).press_sequentially("#\n")
    made = page.evaluate(
        """async () => {
            const { fragmentFor, sharedIn } = await import(new URL("links.js", location.href));
            const texts = Array.from({ length: 600 }, (_, n) => `# ${n * 7919}`);
            const links = await Promise.all(texts.map((text) => fragmentFor({ name: "a", text })));
            const read = await Promise.all(links.map(sharedIn));
            return links.map((link, n) => [link.at(-1), read[n].text === texts[n]]);
        }"""
    )
    assert all(last.isalnum() and is_same for last, is_same in made)


def test_a_baseline_that_is_not_yet_worked_out_says_so(edit, expect, soak):
    network = """
        const plainFetch = fetch;
        fetch = async (address, options) => {
            if (/Leather \\| 2.*"fight_card"/.test(options?.body)) await window.holds?.promise;
            return plainFetch(address, options);
        };
    """
    page = edit(soak, lambda profile: profile.add_init_script(network))
    expect(page.locator(BUSY)).to_have_count(0)
    page.evaluate("void (window.holds = Promise.withResolvers())")
    page.click("#pin")
    select(page, "2", after="Leather | ")
    page.keyboard.type("4")
    expect(page.locator("#fight[aria-busy=false] .headline").first).to_have_text("Mean rounds2.00")
    expect(page.locator("#fight .pending")).to_be_visible()
    page.evaluate("holds.resolve()")
    expect(page.locator("#fight .headline").first).to_have_text("Mean rounds2.00was 1.33")
    expect(page.locator(".pending")).to_have_count(0)
