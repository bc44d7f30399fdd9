"""Typing, pasting and undoing, in real browsers."""

import pytest
from workbenches import AREA, BROWSERS, MEAN, paste, select, until

pytestmark = pytest.mark.parametrize("browser", BROWSERS, indirect=True)


def test_undo_stays_within_one_set_of_rules(edit, expect, soak):
    before = soak.read_text()
    page = edit(soak)
    area = page.locator(AREA)
    page.get_by_role("link", name="Armor Die").click()
    expect(page.locator("#name")).to_have_text("armor-die.rules")
    armor_die = area.input_value()
    area.press("Control+a")
    area.press("Control+x")
    expect(area).to_have_value("")
    page.evaluate("history.back()")
    expect(area).to_have_value(before)
    area.press_sequentially("#")
    area.press("Control+z")
    area.press("Control+z")
    # The browser's own history, which its menus can reach, still has the cut.
    page.evaluate("for (let n = 0; n < 3; n++) document.execCommand('undo')")
    page.click("#save")
    expect(page.locator("#edited")).to_have_text("Saved")
    assert soak.read_text() == before == area.input_value()

    page.evaluate("history.forward()")
    expect(area).to_have_value("")
    area.press("Control+z")
    expect(area).to_have_value(armor_die)


def test_undo_in_the_form_leaves_the_rules_alone(edit, expect, soak):
    page = edit(soak)
    page.locator(AREA).press_sequentially("# mine\n")
    field = page.locator("[name=field-damage]")
    field.press_sequentially("d4")
    for _ in range(4):
        field.press("Control+z")
    assert page.input_value(AREA) == "# mine\n" + soak.read_text()


def test_undo_takes_back_a_run_of_typing_and_redo_returns_it(edit, expect, soak):
    page = edit(soak)
    area, before = page.locator(AREA), soak.read_text()
    area.press_sequentially("# one\n")
    select(page, "2", after="Leather | ")
    page.keyboard.type("345")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    steps = [before, "# one" + before, "# one\n" + before]
    steps += [steps[-1].replace("| 2", f"| {soaks}") for soaks in ("345", "3")]
    for text in steps[-2::-1]:
        page.keyboard.press("Control+z")
        expect(area).to_have_value(text)
    for text, key in zip(steps[1:], ["Control+y", "Control+Shift+Z"] * 2, strict=True):
        page.keyboard.press(key)
        expect(area).to_have_value(text)
    page.keyboard.type("0")
    expect(area).to_have_value(steps[-1].replace("| 3", "| 30"))


def test_a_reverted_draft_outlasts_a_reload(edit, expect, soak):
    page = edit(soak)
    area, before = page.locator(AREA), soak.read_text()
    area.press_sequentially("# first\n")
    page.click("#revert")
    page.reload()
    expect(area).to_have_value(before)
    area.press_sequentially("# second\n")
    for restored in ("# first\n", "# second\n"):
        page.click("#earlier-button")
        page.get_by_role("button", name="Restore").first.click()
        expect(area).to_have_value(restored + before)
        page.reload()

    page.click("#earlier-button")
    for _ in range(2):
        page.get_by_role("button", name="Forget").first.click()
    expect(page.locator("#earlier-button")).to_be_hidden()


def test_a_draft_that_is_typed_over_outlasts_a_reload(edit, expect, soak):
    page = edit(soak)
    area = page.locator(AREA)
    area.press_sequentially("# mine\n")
    area.press("Control+a")
    area.press_sequentially("oops")
    page.reload()
    expect(area).to_have_value("oops")
    page.click("#earlier-button")
    page.get_by_role("button", name="Restore").click()
    expect(area).to_have_value("# mine\n" + soak.read_text())


def test_a_browser_that_keeps_nothing_says_so(edit, expect, soak):
    refuse = (
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"
    )
    holds_back = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    page = edit(soak, lambda profile: profile.add_init_script(refuse))
    assert not page.evaluate(holds_back)
    page.locator(AREA).press_sequentially("# mine\n")
    expect(page.locator("#notices")).to_contain_text("won't keep your draft")
    page.get_by_role("link", name="Armor Die").click()
    expect(page.locator("#name")).to_have_text("armor-die.rules")
    assert page.evaluate(holds_back)
    page.evaluate("history.back()")
    expect(page.locator(AREA)).to_have_value("# mine\n" + soak.read_text())
    page.click("#revert")
    expect(page.locator("#notices")).to_contain_text("won't keep your earlier drafts")
    assert page.evaluate(holds_back)


def test_copies_of_unedited_files_make_room_for_a_draft(edit, expect, soak):
    page = edit(soak)
    page.evaluate(
        """() => {
            for (let size = 2 ** 22, n = 0; size >= 1; n++) {
                const copy = JSON.stringify({ stamp: 0, source: { text: "x".repeat(size) } });
                try { localStorage.setItem(`rulelang local draft ${n}`, copy); }
                catch { size /= 2; }
            }
        }"""
    )
    page.locator(AREA).press_sequentially("# mine\n")
    page.reload()
    expect(page.locator(AREA)).to_have_value("# mine\n" + soak.read_text())


def test_a_late_answer_to_older_rules_is_dropped(edit, expect, soak):
    # This network holds back the odds for leather 3, and ignores the page's call to abort.
    network = """
        const plainFetch = fetch;
        fetch = async (address, options) => {
            const response = await plainFetch(address, { ...options, signal: null });
            if (/Leather \\| 3.*"odds_card"/.test(options?.body)) {
                await new Promise((release) => (window.release = release));
            }
            return response;
        };
    """
    page = edit(soak, lambda profile: profile.add_init_script(network))
    select(page, "2", after="Leather | ")
    page.keyboard.type("3")
    until(page, "'release' in window")
    page.keyboard.press("Backspace")
    page.keyboard.type("4")
    expect(page.locator(MEAN)).to_have_text("1.25")
    page.evaluate("release()")
    page.wait_for_timeout(300)
    assert page.text_content(MEAN) == "1.25"


def test_spreadsheet_rows_become_a_pipe_table(edit, expect, soak):
    page = edit(soak, permissions=["clipboard-read", "clipboard-write"])
    before = page.input_value(AREA)
    select(page, "", after="| Lea")
    paste(page, "Hide\t3\r\nRing Mail\t4\r\n")
    rows = "| Leather | 2    |\n  | Hide      | 3    |\n  | Ring Mail | 4    |"
    expect(page.locator(AREA)).to_have_value(before.replace("| Leather | 2    |", rows))
    expect(page.locator("[name=field-armor] option")).to_have_count(4)
    page.keyboard.press("Control+z")
    expect(page.locator(AREA)).to_have_value(before)

    for pasted, expected in [
        ('\ta\tb\nx\t"one\ntwo"\tc|d', '  |   | a       | b     |\n  | x | one two | "c|d" |'),
        ('x\t"said"\t"""a b"""', '  | x | "said" | "a b" |'),
        ("step a:\n\tx = 1\t# tabs", "step a:\n\tx = 1\t# tabs"),
        ("\t| a\t| b\t|", "\t| a\t| b\t|"),
    ]:
        page.locator(AREA).press("Control+a")
        paste(page, pasted)
        if pasted.startswith("\ta"):  # it may be a whole table, so the importer is asked first
            page.click("#paste-rows")
        expect(page.locator(AREA)).to_have_value(expected)


def test_the_keyboard_indents_undoes_and_leaves(edit, expect, soak):
    page = edit(soak)
    area, before = page.locator(AREA), page.input_value("textarea")
    page.focus("#upload")
    page.keyboard.press("Tab")
    expect(area).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#verdict button")).to_be_focused()

    area.focus()
    page.keyboard.type("kind a:\nb = 1\n")
    page.keyboard.press("Shift+Tab")
    expect(area).to_have_value("kind a:\n  b = 1\n" + before)
    page.keyboard.press("Tab")
    expect(area).to_have_value("kind a:\n  b = 1\n  " + before)
    page.keyboard.press("Control+z")
    typed = page.input_value(AREA)
    assert typed == "kind a:\n  b = 1\n" + before
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(area).not_to_be_focused()

    page.keyboard.press("Control+Enter")
    expect(page.locator("#trace .event-roll")).to_be_visible()
    page.click("#revert")
    expect(area).to_have_value(before)
    page.keyboard.press("Control+z")
    expect(area).to_have_value(typed)


def test_colours_and_marks_land_right_after_wide_letters(edit, expect, soak):
    page = edit(soak)
    select(page, "", after='"Soak"\n')
    page.keyboard.insert_text('define a = ["🛡🛡" is "é", 2d6 is oops]\n')
    expect(page.locator(".painted .error")).to_have_text("oops")
    expect(page.locator(".painted .dice")).to_have_text(["2d6", "d8"])
