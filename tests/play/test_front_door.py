"""From nothing to rules of one's own: starting, naming, completing, mending and importing."""

import base64
import io

from workbenches import AREA, MEAN, local, paste, select

ARMORS = "[name=field-armor] option"
GEAR = "Armor\tSoak\tPrice\nLeather\t2\t5 gp\nLinen\t2\t20 gp\nBronze Plate\t5\t1,200 gp\n"


def start_new(page, expect, title, start="starter"):
    page.click("#new")
    page.check(f"#starts [value={start}]")
    page.fill("#naming [name=called]", title)
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text(f"{title}.rules")


def drop(page, name, content):
    page.evaluate(
        """([name, encoded]) => {
            const dataTransfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(encoded), (each) => each.charCodeAt(0));
            dataTransfer.items.add(new File([bytes], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, base64.b64encode(content).decode()],
    )


def test_ten_minutes_from_nothing_to_a_table_to_post(show, expect):
    page = show("")
    start_new(page, expect, "Bronze Age")
    # Half of all blows hit, and a d8 less 1 averages 28/8.
    expect(page.locator(MEAN)).to_have_text("1.75")
    assert page.input_value(AREA).startswith('ruleset "Bronze Age"\n')

    select(page, "", after="| Dagg")
    paste(page, GEAR)
    expect(page.locator("#imported")).to_contain_text("taken for entries of armor")
    page.click("#add-table")
    expect(page.locator(MEAN)).to_have_text("1.31")
    expect(page.locator(ARMORS)).to_have_count(5)
    assert "  | Bronze Plate | 5    | 1200  |\n" in page.input_value(AREA)

    page.click("#open-battle")
    page.select_option("[name='field-knight.armor']", "bronze_plate")
    expect(page.locator("#wins[aria-busy=false] .headline span")).to_have_text(
        ["heroes", "raiders"]
    )
    page.click("#open-audit")
    expect(page.locator("#audit .finding").first).to_contain_text("Dagger can't hurt Bronze Plate")
    expect(page.locator("#audit")).to_contain_text("Leather and Linen play alike")

    page.select_option("#procedure", "attack")
    expect(page.locator("#grid[aria-busy=false] .current")).to_have_text("1.31")
    page.click("#grid .copy")
    page.check("#copying [value=markdown]")
    page.click("#copy-result")
    expect(page.locator("#copy-result")).to_have_text("Copied")
    posted = page.evaluate("navigator.clipboard.readText()")
    (row,) = (line for line in posted.splitlines() if line.startswith("| Dagger"))
    # A d4 less 0, 2, 3, 2 and 5, on half of all blows.
    assert row.replace(" ", "") == "|Dagger|1.25|0.38|0.13|0.38|0.00|"


def test_a_house_rule_follows_its_base_and_drafts_are_renamed_and_deleted(show, expect):
    page = show()
    start_new(page, expect, "Base", "copy")
    start_new(page, expect, "House", "house")
    assert 'extends "./Base.rules"' in page.input_value(AREA)
    expect(page.locator(MEAN)).to_have_text("2.63")
    page.click("#new")
    page.fill("#naming [name=called]", "Base")
    page.keyboard.press("Enter")
    expect(page.locator("#naming .status")).to_contain_text("already have")
    page.keyboard.press("Escape")

    def press(label):
        page.click("#drafts-button")
        page.locator("#drafts").get_by_role("button", name=label).click()

    press("Rename Base.rules")
    page.fill("#naming [name=called]", 'A <b>"b"')
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text("A -b--b-.rules")
    assert page.input_value(AREA).startswith('ruleset "A <b>\\"b\\""\n')
    select(page, "2", after="Leather | ")
    page.keyboard.type("4")
    edited = page.input_value(AREA)
    page.click("#drafts-button")
    page.locator("#drafts").get_by_role("link", name="House.rules").click()
    expect(page.locator("#name")).to_have_text("House.rules")
    expect(page.locator(MEAN)).to_have_text("1.25")

    press("Delete A -b--b-.rules")
    page.get_by_role("button", name="Undo").click()
    page.click("#drafts-button")
    page.locator("#drafts").get_by_role("link", name="A -b--b-.rules").click()
    expect(page.locator(AREA)).to_have_value(edited)
    address = page.evaluate("location.hash")
    press("Delete A -b--b-.rules")
    expect(page.locator("#notice-deleted")).to_be_visible()
    page.evaluate("to => (location.hash = to)", address)
    expect(page.locator("#notice-link")).to_contain_text("aren't in this browser")
    page.click("#drafts-button")
    expect(page.locator("#drafts")).not_to_contain_text("A -b--b-")
    page.locator("#drafts").get_by_role("link", name="House.rules").click()
    expect(page.locator(MEAN)).to_have_text("1.25")


def test_a_house_rule_over_a_system_extends_it_by_name_unless_it_is_edited(show, expect):
    page = show()
    for title, typed, base in [("One", "", "hitting-armor"), ("Two", "#", "./hitting-armor.rules")]:
        page.get_by_role("link", name="Hitting Armor").click()
        expect(page.locator("#name")).to_have_text("hitting-armor.rules")
        page.locator(AREA).press_sequentially(typed)
        start_new(page, expect, title, "house")
        assert f'extends "{base}"' in page.input_value(AREA)
        expect(page.locator("#verdict")).to_contain_text("1 example passed")
    page.click("#drafts-button")
    page.get_by_role("button", name="Delete hitting-armor.rules").click()
    page.get_by_role("link", name="Hitting Armor").click()
    expect(page.locator("#name")).to_have_text("hitting-armor.rules")
    assert page.input_value(AREA).startswith("ruleset")


def test_completion_a_fix_and_the_cheat_sheet(show, expect):
    before = show.soak.replace('"Soak"', '"🛡🛡"').replace(
        "taken = max", 'taken = 0 * length(["🛡"]) + max'
    )
    page = show(before)
    area, offered = page.locator(AREA), page.locator("#completions code")
    select(page, ".soak", after="armor")
    page.keyboard.type(".")
    expect(offered.first).to_have_text("soak")
    page.keyboard.type("s")
    page.keyboard.press("Tab")
    expect(area).to_have_value(before)
    select(page, "leather", after="input armor = ")
    page.keyboard.press("Delete")
    page.keyboard.press("Control+ ")
    expect(offered.first).to_be_visible()
    page.keyboard.type("pl")
    expect(offered).to_have_text(["plate"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(MEAN)).to_have_text("0.38")

    before = area.input_value()
    select(page, "soak", after="armor.")
    page.keyboard.insert_text("saok")
    page.locator("#problems").get_by_role("button", name="Write soak").click()
    expect(area).to_have_value(before)
    page.keyboard.press("Control+z")
    expect(page.locator(".painted .error")).to_have_text("saok")

    page.click("#cheats-button")
    page.fill("#cheats-search", "clamp")
    expect(page.locator("#cheats dt")).to_have_text(["clamp(x, low, high)"])


def test_a_dropped_workbook_a_lookup_and_a_table_that_needs_help(show, expect):
    from openpyxl import Workbook

    book, content = Workbook(), io.BytesIO()
    for row in [("Name", "Soak"), ("Hide", 3), ("<b>Mail</b>", 5)]:
        book.active.append(row)
    book.save(content)
    page = show()
    drop(page, "gear.xlsx", content.getvalue())
    page.click("#add-table")
    expect(page.locator(ARMORS)).to_have_count(4)
    page.select_option("[name=field-armor]", "hide")
    expect(page.locator(MEAN)).to_have_text("1.88")
    page.locator(AREA).press("Control+z")
    expect(page.locator(AREA)).to_have_value(show.soak)

    drop(page, "gear.csv", "Name,Schutz\nÖl,1\n".encode("cp1252"))
    expect(page.locator("#imported")).to_contain_text("isn't saved as UTF-8")
    page.fill("#importing [name=encoding]", "cp1252")
    expect(page.locator("#imported")).to_contain_text("--column")
    page.fill("#importing [name=rename]", "Schutz=soak")
    page.click("#add-table")
    expect(page.locator(ARMORS)).to_have_text(["Leather", "Plate", "Öl"])

    page.click("#import")
    page.select_option("#importing [name=use]", "lookup")
    page.fill("#importing [name=called]", "bonus")
    page.fill("#importing [name=content]", "| d6 | Bonus |\n|--|--|\n| 1-3 | 0 |\n| 4-6 | 2 |")
    page.click("#add-table")
    assert "table bonus:" in page.input_value(AREA)
    expect(page.locator("#verdict")).to_contain_text("1 example passed")


def test_a_table_that_cannot_be_folded_in_opens_as_a_house_rule(show, expect):
    page = show(show.soak + "armor hide:\n  soak = 3\n", settings={"inputs armor": "hide"})
    drop(page, "gear.csv", b"Name,Soak\nHide,4\n")
    page.get_by_role("button", name="Open as a house rule").click()
    expect(page.locator("#name")).to_contain_text("with a table.rules")
    page.select_option("[name=field-armor]", "hide")
    expect(page.locator(MEAN)).to_have_text("1.25")


def test_a_draft_of_a_link_is_renamed_with_all_that_it_has(show, expect):
    house = 'extends "./soak.rules"\nchange armor leather:\n  soak = 4\n'
    page = show(house, bases={"soak.rules": show.soak}, settings={"inputs damage": "d4"})
    old = page.text_content("#name")
    page.locator(AREA).press_sequentially("#\n")
    page.click("#revert")
    select(page, "4", after="soak = ")
    page.keyboard.type("1")
    page.click("#drafts-button")
    page.get_by_role("button", name=f"Rename {old}").click()
    page.fill("#naming [name=called]", "Mine")
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text("Mine.rules")
    # A d4 less 1.
    expect(page.locator(MEAN)).to_have_text("1.50")
    page.click("#drafts-button")
    expect(page.locator("#drafts")).to_contain_text("Mine.rules")
    expect(page.locator("#drafts")).not_to_contain_text(old)
    page.keyboard.press("Escape")
    page.click("#earlier-button")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator(AREA)).to_have_value("#\n" + house)
    expect(page.locator(".notice")).to_have_count(0)


def test_a_table_too_large_to_send_is_refused_in_words(visit, expect, running, soak):
    page = visit(running(local(soak, "--limit", "file_size=2000")))
    expect(page.locator(MEAN)).to_be_visible()
    drop(page, "gear.csv", b"Name,Soak\n" + b"Hide,4\n" * 150_000)
    expect(page.locator("#imported")).to_contain_text("file_size limit")
