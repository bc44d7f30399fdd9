"""Links, sites and files that a reader opens: what is shown is what was sent, or says it isn't."""

import pytest
import workbenches
from workbenches import AREA, BROWSERS, MEAN, select

in_both_browsers = pytest.mark.parametrize("browser", BROWSERS, indirect=True)


def upload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def link_from(page, expect):
    page.click("#share")
    expect(page.locator("#sharing")).to_be_visible()
    page.click("#close-sharing")
    return page.input_value("#link")


@pytest.fixture
def friends(soak):
    """A friend's `soak.rules`, whose d12 deals 55/12 through leather 2, and 3 through leather 4."""
    return upload("soak.rules", soak.read_text().replace("d8", "d12"))


@in_both_browsers
def test_a_friends_file_asks_for_its_own_base(edit, expect, house, friends):
    page = edit(house)
    page.set_input_files("#chosen", upload("theirs.rules", 'extends "./soak.rules"\r\n'))
    expect(page.locator("#problems")).to_contain_text("a file that isn't open here")
    expect(page.locator("#verdict")).to_have_text("1 mistake")
    expect(page.locator(MEAN)).to_be_hidden()
    expect(page.locator("#save")).to_have_text("Download")

    page.locator(AREA).press_sequentially("# typed meanwhile\n")
    page.evaluate("document.getElementById('chosen-bases').click = () => (window.asked = true)")
    page.get_by_role("button", name="Open the base").click()
    assert page.evaluate("window.asked")
    page.set_input_files("#chosen-bases", friends | {"name": "soak (1).rules"})
    expect(page.locator(MEAN)).to_have_text("4.58")
    page.reload()
    expect(page.locator(MEAN)).to_have_text("4.58")
    assert page.input_value(AREA).startswith("# typed meanwhile\n")


def test_several_files_open_together_in_any_order(start, visit, expect, house, friends):
    page = visit(start(house))
    expect(page.locator(MEAN)).to_have_text("1.25")
    middle = upload("club.rules", house.read_text())
    top = upload("mine.rules", 'extends "../common/club.rules"\n')
    other = upload("plain.rules", 'extends "soak.rules"\n')
    page.set_input_files("#chosen", [friends, middle, top, other])
    expect(page.locator("#name")).to_have_text("mine.rules")
    expect(page.locator(MEAN)).to_have_text("3.00")
    page.get_by_role("button", name="Open plain.rules").click()
    expect(page.locator(MEAN)).to_have_text("4.58")


def test_files_that_cannot_be_used_say_why(edit, expect, house, friends):
    page = edit(house)
    page.set_input_files("#chosen", [friends, upload("old.rules", "") | {"buffer": b"caf\xe9"}])
    expect(page.locator("#notices")).to_contain_text("old.rules isn't saved as UTF-8")
    circle = [upload(f"{a}.rules", f'extends "./{b}.rules"') for a, b in ("ab", "ba")]
    page.set_input_files("#chosen", circle)
    expect(page.locator("#problems")).to_contain_text("a.rules")
    page.set_input_files("#chosen", upload("top.rules", 'extends "./club.rules"'))
    expect(page.locator("#problems")).to_contain_text("club.rules")
    page.set_input_files("#chosen-bases", [friends, circle[0]])
    expect(page.locator("#notices")).to_contain_text("None of those files is club.rules")


def test_a_link_to_rules_with_a_mistake_still_has_their_base(visit, expect, running, house):
    house.write_text(house.read_text().replace("4", "oops"))
    page = visit(running(workbenches.local(house)))
    expect(page.locator("#verdict")).to_have_text("1 mistake")
    friend = visit(link_from(page, expect))
    expect(friend.locator("#verdict")).to_have_text("1 mistake")
    select(friend, "oops")
    friend.keyboard.type("4")
    expect(friend.locator(MEAN)).to_have_text("1.25")


@in_both_browsers
def test_a_link_opened_again_says_what_the_reader_changed(edit, visit, tab, expect, soak):
    sender = edit(soak)
    sender.fill("[name=field-damage]", "d4")
    link = link_from(sender, expect)
    reader = visit(link)
    expect(reader.locator(MEAN)).to_have_text("0.75")
    reader.fill("[name=field-damage]", "d12")
    expect(reader.locator(MEAN)).to_have_text("4.58")
    expect(reader.locator(".notice")).to_have_count(0)
    reader.evaluate("(link) => location.assign(link)", link)
    expect(reader.locator("#notices")).to_contain_text("your own inputs")

    select(reader, "2", after="Leather | ")
    reader.keyboard.type("4")
    expect(reader.locator(MEAN)).to_have_text("3.00")
    again = tab(reader, link)
    expect(again.locator("#notices")).to_contain_text("your own edits and inputs")
    again.get_by_role("button", name="Show the original").click()
    expect(again.locator(MEAN)).to_have_text("0.75")

    later = tab(reader, link.partition("#")[0])
    later.click("#drafts-button")
    later.get_by_role("link", name="soak.rules").click()
    expect(later.locator(MEAN)).to_have_text("0.75")
    expect(later.locator(".notice")).to_have_count(0)
    later.click("#earlier-button")
    later.get_by_role("button", name="Restore").click()
    expect(later.locator(AREA)).to_have_value(soak.read_text().replace("| 2", "| 4"))


def test_a_file_opened_again_says_that_it_has_edits(edit, expect, soak, friends):
    page = edit(soak)
    page.set_input_files("#chosen", friends)
    expect(page.locator(MEAN)).to_have_text("4.58")
    page.locator(AREA).press_sequentially("# mine\n")
    page.set_input_files("#chosen", friends)
    expect(page.locator("#notices")).to_contain_text("your own edits")
    page.click("#revert")
    expect(page.locator(".notice")).to_have_count(0)


def test_a_site_exported_again_says_that_a_draft_is_older(visit, expect, running, soak, tmp_path):
    page = visit(running(workbenches.exported(tmp_path, soak)))
    area = page.locator(AREA)
    expect(page.locator(MEAN)).to_have_text("2.63")
    area.press_sequentially("# mine\n")
    page.fill("[name=field-damage]", "d4")
    mine = area.input_value()

    soak.write_text(soak.read_text().replace("d8", "d12"))
    workbenches.export(tmp_path, soak)
    page.reload()
    expect(page.locator("#notices")).to_contain_text("made from an earlier version of soak.rules")
    expect(page.locator("#notices")).to_contain_text("your own inputs")
    expect(area).to_have_value(mine)
    page.get_by_role("button", name="Load the new version").click()
    page.get_by_role("button", name="Show the original").click()
    expect(page.locator(MEAN)).to_have_text("4.58")

    area.press("Control+z")
    page.get_by_role("button", name="Keep my draft").click()
    page.reload()
    expect(area).to_have_value(mine)
    expect(page.locator("#notices")).to_contain_text("your own edits")
    expect(page.locator("#notice-outdated")).to_have_count(0)
    expect(page.locator(MEAN)).to_have_text("2.63")


def test_a_draft_outlasts_its_files_name(visit, expect, running, soak, tmp_path):
    page = visit(running(workbenches.exported(tmp_path, soak)))
    expect(page.locator(MEAN)).to_be_visible()
    page.locator(AREA).press_sequentially("# mine\n")
    mine = page.input_value(AREA)
    workbenches.export(tmp_path, soak.rename(soak.with_name("second-edition.rules")))
    page.reload()
    expect(page.locator("#name")).to_have_text("second-edition.rules")
    page.click("#drafts-button")
    page.get_by_role("link", name="soak.rules").click()
    expect(page.locator(AREA)).to_have_value(mine)
    expect(page.locator(MEAN)).to_have_text("2.63")


@in_both_browsers
def test_the_redirect_file_leads_to_the_file(visit, expect, running, monkeypatch, soak):
    from rulelang.play import browser as opener

    opened = []
    monkeypatch.setattr(opener, "_open", opened.append)
    running(opener.browsing(running(workbenches.local(soak)), is_secret=True))
    page = visit("about:blank")
    page.goto(opened[0], wait_until="commit")
    expect(page.locator("#name")).to_have_text("soak.rules")
    expect(page.locator("#save")).to_have_text("Save")
