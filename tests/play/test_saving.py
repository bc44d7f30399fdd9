"""One file, its tabs and the disk, in real browsers. Only the local page has a file to save."""

from urllib.parse import urlsplit

import pytest
import workbenches
from workbenches import AREA, BROWSERS, MEAN, select, until

pytestmark = pytest.mark.parametrize("browser", BROWSERS, indirect=True)

#: While `holding` names a method, the replies to it wait in `held` until the test lets them go.
SLOW_DISK = """
    const plainFetch = fetch;
    window.held = [];
    fetch = async (address, options) => {
        const response = await plainFetch(address, options);
        if (address === "file" && window.holding === (options?.method ?? "GET")) {
            await new Promise((release) => held.push(release));
        }
        return response;
    };
"""
#: As a frozen tab, or one in the back button's cache, hears nothing of the others.
ASLEEP = "window.isAsleep = true"
CAN_SLEEP = "addEventListener('storage', (e) => window.isAsleep && e.stopImmediatePropagation())"


def with_script(script):
    return lambda profile: profile.add_init_script(script)


def stores(line):
    """Whether a tab can see a draft with this line in storage."""
    return rf"Object.values(localStorage).some((kept) => kept.includes('{line}\\nkind'))"


def release(page):
    page.evaluate("window.holding = null; held.splice(0).forEach((go) => go())")


def come_back_to(page):
    page.evaluate("dispatchEvent(new Event('focus'))")


def add_line(page, line):
    select(page, "", after='"Soak"\n')
    page.keyboard.type(f"{line}\n")


def with_lines(text, *lines):
    return text.replace('"Soak"\n', "\n".join(['"Soak"', *lines, ""]))


@pytest.fixture
def save(expect):
    def press_save(page):
        page.locator(AREA).press("Control+s")
        expect(page.locator("#edited")).to_have_text("Saved")

    return press_save


@pytest.fixture
def conflict(edit, expect, soak):
    """A page whose Save has just been stopped, its text, and the text on disk."""
    page = edit(soak)
    add_line(page, "# mine")
    theirs = soak.read_text() + "# theirs\n"
    soak.write_text(theirs)
    page.click("#save")
    expect(page.locator("#notices")).to_contain_text("changed on disk")
    return page, page.input_value(AREA), theirs


def test_save_changes_only_the_edited_lines(edit, save, soak):
    lines = soak.read_bytes().splitlines()
    endings = (b"\n", b"\r\n", b"\r\n")
    before = b"\xef\xbb\xbf" + b"".join(line + endings[n % 3] for n, line in enumerate(lines))
    soak.write_bytes(before)
    page = edit(soak)
    for old, new in ("23", "34"):
        select(page, old, after="Leather | ")
        page.keyboard.type(new)
        save(page)
    assert soak.read_bytes() == before.replace(b"Leather | 2", b"Leather | 4")


def test_save_never_overwrites_a_change_on_disk_unasked(conflict, expect, soak):
    page, mine, theirs = conflict
    page.reload()
    expect(page.locator(AREA)).to_have_value(mine)
    page.get_by_role("button", name="Dismiss").click()
    page.click("#save")
    expect(page.locator("#notices")).to_contain_text("changed on disk")
    assert soak.read_text() == theirs

    page.get_by_role("button", name="Save mine over it").click()
    expect(page.locator("#edited")).to_have_text("Saved")
    assert soak.read_text() == mine
    page.reload()
    page.click("#earlier-button")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator(AREA)).to_have_value(theirs)


@pytest.mark.parametrize("way_back", ["undo", "earlier drafts"])
def test_a_conflict_returns_with_the_edits(conflict, expect, soak, way_back):
    page, mine, theirs = conflict
    page.get_by_role("button", name="Load the one on disk").click()
    expect(page.locator(AREA)).to_have_value(theirs)
    expect(page.locator(".notice")).to_have_count(0)
    if way_back == "undo":
        page.keyboard.press("Control+z")
    else:
        page.reload()
        page.click("#earlier-button")
        page.get_by_role("button", name="Restore").click()
    expect(page.locator(AREA)).to_have_value(mine)
    page.get_by_role("button", name="Dismiss").click()
    page.click("#save")
    expect(page.locator("#notices")).to_contain_text("changed on disk")
    assert soak.read_text() == theirs


def test_undo_past_ones_own_save_is_no_conflict(edit, save, soak):
    before = soak.read_text()
    page = edit(soak)
    for digit in "34":
        select(page, "", after="Leather | ")
        page.keyboard.type(digit)
        save(page)
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    save(page)
    assert soak.read_text() == before


def test_a_page_without_edits_follows_the_disk_and_its_bases(edit, expect, soak, house):
    page = edit(house)
    house.write_text(house.read_text().replace("4", "0"))
    come_back_to(page)
    expect(page.locator(MEAN)).to_have_text("4.50")
    soak.write_text(soak.read_text().replace("d8", "d4"))
    come_back_to(page)
    expect(page.locator(MEAN)).to_have_text("2.50")

    page.locator(AREA).press("Control+z")
    expect(page.locator("#notices")).to_contain_text("changed on disk")


def test_a_deleted_file_can_be_saved_again_after_a_reload(edit, expect, save, soak):
    before = soak.read_text()
    page = edit(soak)
    soak.unlink()
    come_back_to(page)
    expect(page.locator("#edited")).to_contain_text("Not saved")
    page.reload()
    expect(page.locator(AREA)).to_have_value(before)
    save(page)
    assert soak.read_text() == before


def test_a_second_save_waits_for_the_first(edit, expect, soak):
    before = soak.read_text()
    page = edit(soak, with_script(SLOW_DISK))
    page.evaluate("window.holding = 'PUT'")
    for line in ("# one", "# two"):
        add_line(page, line)
        page.keyboard.press("Control+s")
        until(page, "held.length")
    release(page)
    expect(page.locator("#edited")).to_have_text("Saved")
    assert soak.read_text() == with_lines(before, "# two", "# one")


def test_two_tabs_share_one_draft(edit, tab, expect, soak):
    first = edit(soak)
    second = tab(first)
    add_line(first, "# one")
    expect(second.locator(AREA)).to_have_value(with_lines(soak.read_text(), "# one"))
    add_line(second, "# two")
    first.reload()
    expect(first.locator(AREA)).to_have_value(with_lines(soak.read_text(), "# two", "# one"))


def test_typing_on_after_a_save_loses_no_letter_to_another_tab(edit, tab, expect, save, soak):
    before = soak.read_text()
    second = edit(soak)
    first = tab(second)
    select(first, "", after='"Soak"\n')
    first.keyboard.type("#\n")
    first.keyboard.press("ArrowLeft")
    words = [f" word{number}" for number in range(12)]
    for word in words:
        first.keyboard.type(word)
        first.keyboard.press("Control+s")
    save(first)
    assert soak.read_text() == with_lines(before, "#" + "".join(words))
    expect(second.locator(AREA)).to_have_value(soak.read_text())
    expect(second.locator("#revert")).to_be_hidden()


@pytest.mark.parametrize("method", ["GET", "PUT"])
def test_a_late_reply_in_a_sleeping_tab_takes_back_nothing(edit, tab, expect, save, soak, method):
    before = soak.read_text()
    slow = edit(soak, with_script(SLOW_DISK + CAN_SLEEP))
    quick = tab(slow)
    add_line(slow, "# one")
    expect(quick.locator(AREA)).to_have_value(with_lines(before, "# one"))
    slow.evaluate(f"window.holding = '{method}'; {ASLEEP}")
    if method == "GET":
        come_back_to(slow)
        until(slow, "held.length")
        save(quick)
    else:
        slow.keyboard.press("Control+s")
        until(slow, "held.length")
    add_line(quick, "# two")
    release(slow)
    slow.evaluate("window.isAsleep = false")
    come_back_to(slow)
    both = with_lines(before, "# two", "# one")
    for page in (slow, quick):
        expect(page.locator(AREA)).to_have_value(both)
        expect(page.locator(".notice")).to_have_count(0)
    save(quick)
    assert soak.read_text() == both


def test_a_tab_that_sees_a_save_early_drops_the_conflict_once_told(edit, tab, expect, soak):
    saved = with_lines(soak.read_text(), "# one")
    saver = edit(soak, with_script(SLOW_DISK))
    other = tab(saver)
    add_line(saver, "# one")
    saver.evaluate("window.holding = 'PUT'")
    saver.keyboard.press("Control+s")
    until(saver, "held.length")
    add_line(saver, "# two")
    expect(other.locator(AREA)).to_have_value(with_lines(saved, "# two"))
    come_back_to(other)
    expect(other.locator("#notices")).to_contain_text("changed on disk")
    add_line(other, "# three")
    release(saver)
    for page in (saver, other):
        expect(page.locator(AREA)).to_have_value(with_lines(saved, "# three", "# two"))
        expect(page.locator(".notice")).to_have_count(0)


def test_a_tab_that_missed_the_news_catches_up_before_it_types(edit, tab, expect, soak):
    sleeper = edit(soak, with_script(CAN_SLEEP))
    other = tab(sleeper)
    sleeper.evaluate(ASLEEP)
    add_line(other, "# newer")
    until(sleeper, stores("# newer"))
    select(sleeper, "2", after="Leather | ")
    sleeper.keyboard.type("4")
    both = with_lines(soak.read_text(), "# newer").replace("Leather | 2", "Leather | 4")
    expect(other.locator(AREA)).to_have_value(both)


def test_a_tab_from_before_a_restart_overwrites_nothing(visit, tab, expect, running, save, soak):
    with workbenches.local(soak) as address:
        stale = visit(address)
        expect(stale.locator(MEAN)).to_be_visible()
    before = soak.read_text() + "# while it was stopped\n"
    soak.write_text(before)
    fresh = tab(stale, running(workbenches.local(soak, port=urlsplit(address).port)))
    expect(stale.locator(AREA)).to_have_value(before)
    add_line(fresh, "# one")
    save(fresh)
    expect(stale.locator(AREA)).to_have_value(with_lines(before, "# one"))
    expect(stale.locator("#revert")).to_be_hidden()

    add_line(stale, "# two")
    stale.keyboard.press("Control+s")
    expect(stale.locator("#notice-save")).to_contain_text("from an earlier run")
    expect(fresh.locator(AREA)).to_have_value(with_lines(before, "# two", "# one"))
    save(fresh)
    assert soak.read_text() == with_lines(before, "# two", "# one")


def test_a_draft_on_another_port_is_pointed_out(edit, tab, expect, running, save, soak):
    first = edit(soak)
    add_line(first, "# mine")
    second = tab(first, running(workbenches.local(soak)))
    expect(second.locator("#notices")).to_contain_text(f"--port {urlsplit(first.url).port}")
    save(first)
    until(second, "!document.cookie")
    second.reload()
    expect(second.locator(AREA)).to_have_value(soak.read_text())
    expect(second.locator(".notice")).to_have_count(0)


def test_a_tab_puts_back_a_draft_that_was_cleared_away(edit, tab, expect, soak):
    page = edit(soak)
    add_line(page, "# mine")
    other = tab(page, page.url + "#open=armor-die")
    until(other, stores("# mine"))
    other.evaluate("localStorage.clear()")
    until(other, stores("# mine"))
    page.reload()
    expect(page.locator(AREA)).to_have_value(with_lines(soak.read_text(), "# mine"))
