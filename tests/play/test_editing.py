"""Typing, pasting and saving, in a real browser. Only the local page has a file to save."""

import pytest
import workbenches
from workbenches import select

MEAN = "#odds[aria-busy=false] .headline:first-child strong"


@pytest.fixture
def edit(visit, expect, running):
    def open_file(path, prepare=None, **options):
        page = visit(running(workbenches.local(path)), prepare, **options)
        expect(page.locator(MEAN)).to_be_visible()
        return page

    return open_file


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def test_save_keeps_the_files_own_line_endings(edit, expect, soak):
    before = b"\xef\xbb\xbf" + soak.read_bytes().replace(b"\n", b"\r\n")
    soak.write_bytes(before)
    page = edit(soak)
    for old, new in ("23", "34"):
        select(page, old, after="Leather | ")
        page.keyboard.type(new)
        page.keyboard.press("Control+s")
        expect(page.locator("#edited")).to_have_text("Saved")
    assert soak.read_bytes() == before.replace(b"Leather | 2", b"Leather | 4")


def test_save_never_overwrites_a_change_on_disk_unasked(edit, expect, soak):
    page = edit(soak)
    select(page, "2", after="Leather | ")
    page.keyboard.type("3")
    mine, theirs = page.input_value("textarea"), soak.read_text() + "# theirs\n"
    soak.write_text(theirs)
    for _ in range(2):
        page.click("#save")
        expect(page.locator("#notices")).to_contain_text("changed on disk")
        page.reload()
        expect(page.locator("textarea")).to_have_value(mine)
    assert soak.read_text() == theirs

    page.get_by_role("button", name="Save mine over it").click()
    expect(page.locator("#edited")).to_have_text("Saved")
    assert soak.read_text() == mine


def test_a_page_without_edits_follows_the_disk_and_its_bases(edit, expect, soak, house):
    page = edit(house)
    house.write_text(house.read_text().replace("4", "0"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(MEAN)).to_have_text("4.50")
    soak.write_text(soak.read_text().replace("d8", "d4"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(MEAN)).to_have_text("2.50")


def test_two_tabs_share_one_draft(edit, expect, soak):
    first = edit(soak)
    second = first.context.new_page()
    second.goto(first.url)
    expect(second.locator(MEAN)).to_be_visible()
    first.locator("textarea").press_sequentially("# one\n")
    expect(second.locator("textarea")).to_have_value("# one\n" + soak.read_text())
    second.locator("textarea").press_sequentially("# two\n")
    first.reload()
    expect(first.locator("textarea")).to_have_value("# two\n# one\n" + soak.read_text())


def test_a_browser_that_keeps_nothing_says_so(edit, expect, soak):
    refuse = (
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"
    )
    page = edit(soak, lambda profile: profile.add_init_script(refuse))
    page.locator("textarea").press_sequentially("# mine\n")
    expect(page.locator("#notices")).to_contain_text("won't keep your draft")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => (location.hash = '#open=duel'))")
    asked.value.dismiss()
    assert page.input_value("textarea").startswith("# mine\n")


def test_a_late_answer_to_older_rules_is_dropped(edit, expect, soak):
    # This network holds back the odds for leather 3, and ignores the page's call to abort.
    network = """
        const plainFetch = fetch;
        fetch = async (address, options) => {
            const response = await plainFetch(address, { ...options, signal: null });
            if (/Leather \\| 3.*"odds"/.test(options?.body)) {
                await new Promise((release) => (window.release = release));
            }
            return response;
        };
    """
    page = edit(soak, lambda profile: profile.add_init_script(network))
    select(page, "2", after="Leather | ")
    page.keyboard.type("3")
    while not page.evaluate("'release' in window"):
        page.wait_for_timeout(20)
    page.keyboard.press("Backspace")
    page.keyboard.type("4")
    expect(page.locator(MEAN)).to_have_text("1.25")
    page.evaluate("release()")
    page.wait_for_timeout(300)
    assert page.text_content(MEAN) == "1.25"


def test_spreadsheet_rows_become_a_pipe_table(edit, expect, soak):
    page = edit(soak, permissions=["clipboard-read", "clipboard-write"])
    before = page.input_value("textarea")
    select(page, "", after="| Lea")
    paste(page, "Hide\t3\r\nRing Mail\t4\r\n")
    rows = "| Leather | 2    |\n  | Hide      | 3    |\n  | Ring Mail | 4    |"
    expect(page.locator("textarea")).to_have_value(before.replace("| Leather | 2    |", rows))
    expect(page.locator("[name=field-armor] option")).to_have_count(4)
    page.keyboard.press("Control+z")
    expect(page.locator("textarea")).to_have_value(before)

    for pasted, expected in [
        ('\ta\tb\nx\t"one\ntwo"\tc|d', '  |   | a       | b     |\n  | x | one two | "c|d" |'),
        ('x\t"said"\t"""a b"""', '  | x | "said" | "a b" |'),
        ("step a:\n\tx = 1\t# tabs", "step a:\n\tx = 1\t# tabs"),
        ("\t| a\t| b\t|", "\t| a\t| b\t|"),
    ]:
        page.keyboard.press("Control+a")
        paste(page, pasted)
        expect(page.locator("textarea")).to_have_value(expected)


def test_the_keyboard_indents_undoes_and_leaves(edit, expect, soak):
    page = edit(soak)
    area, before = page.locator("textarea"), page.input_value("textarea")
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
    typed = page.input_value("textarea")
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


def test_a_file_from_this_computer_opens(edit, expect, soak, house):
    page = edit(house)
    other = {"name": "other.rules", "mimeType": "text/plain", "buffer": b"caf\xe9"}
    page.set_input_files("#chosen", other)
    expect(page.locator("#notices")).to_contain_text("UTF-8")
    page.set_input_files("#chosen", other | {"buffer": b'extends "./soak.rules"\r\n'})
    expect(page.locator(MEAN)).to_have_text("2.63")
    expect(page.locator("#save")).to_have_text("Download")


def test_a_phone_in_the_dark(edit, expect):
    phone = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    page = edit("armor-value", **phone)
    page.click("#roll")
    page.click("#pin")
    page.click("#more summary")
    expect(page.locator(".card[aria-busy=true]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("#glance")).to_have_text("Mean taken: 0.49")

    lightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(lightness) < 50
    page.click("#theme")
    page.reload()
    expect(page.locator(MEAN)).to_be_visible()
    assert page.evaluate(lightness) > 200


def test_many_values_become_ranges_that_lose_no_chance(edit, expect, soak):
    page = edit(soak)
    page.fill("[name=field-damage]", "d1000 - 498")
    labels, chances = page.locator("#odds[aria-busy=false] th"), page.locator("#odds .chance")
    expect(labels.last).to_have_text("496 to 500")
    assert labels.all_text_contents()[:2] == ["0", "1 to 5"]
    assert chances.all_text_contents() == ["50.0%"] + ["0.5%"] * 100
    page.select_option("#cumulative", "at least")
    expect(page.locator("#odds tr").nth(2)).to_have_text("≥ 649.5%")
