"""When a file or the server goes away, the page says what happened and loses nothing."""

from urllib.parse import urlsplit

import workbenches
from workbenches import AREA, MEAN

#: The page has no need of these to start. Without its front page, there is only the host's.
NOT_AT_FIRST = {"index.html", "start.js", "icon.svg", "handout.css", "workbooks.zip"}


def hosting_without(missing):
    def answer(route):
        route.fulfill(status=404, content_type="text/html", body="<h1>The host's page</h1>")

    return lambda profile: profile.route(lambda url: url.rpartition("/")[2] in missing, answer)


def test_an_export_with_each_of_its_files_missing_in_turn(site, visit, expect):
    folder, address = site
    names = sorted({file.name for file in folder.rglob("*.*")} - NOT_AT_FIRST)
    assert {"main.js", "page.css", "workbench.json", "pyodide.asm.wasm"} < set(names)
    names.sort(key=lambda name: name.endswith(".wasm"))
    missing = set()
    page = visit("about:blank", hosting_without(missing))
    for name in names:
        missing.clear()
        missing.add(name)
        page.goto(address)
        said = page.locator("#broken:visible, #notice-engine").first
        expect(said, name).to_contain_text("didn't arrive.")
        expect(page.locator("#waiting"), name).to_be_hidden()
        assert "host's page" not in page.text_content("body")
    missing.clear()
    page.locator("#notice-engine").get_by_role("button", name="Try again").click()
    expect(page.locator(MEAN)).to_have_text("0.49")


def test_a_retry_keeps_the_link_and_the_other_files_can_wait(site, visit, expect, soak):
    missing = {"grid.js"}
    link = site[1] + workbenches.fragment("soak.rules", soak.read_text())
    page = visit(link, hosting_without(missing))
    expect(page.locator("#broken")).to_be_visible()
    missing.clear()
    missing.update(NOT_AT_FIRST)
    page.click("#broken button")
    expect(page.locator(MEAN)).to_have_text("2.63")

    page.click("#import")
    book = {"name": "gear.xlsx", "mimeType": "application/zip", "buffer": b"PK\x03\x04 and no more"}
    page.set_input_files("#chosen-table", book)
    expect(page.locator("#notice-engine")).to_contain_text("workbooks.zip didn't arrive")
    missing.clear()
    page.locator("#imported").get_by_role("button", name="Try again").click()
    expect(page.locator("#imported")).to_contain_text("is damaged")


def test_a_file_in_another_encoding_or_moved_away(edit, expect, soak):
    text = soak.read_text()
    page = edit(soak)
    soak.write_text(text, "utf-16")
    page.reload()
    expect(page.locator("#notice-trouble")).to_contain_text("isn't saved as UTF-8")
    expect(page.locator(MEAN)).to_have_text("2.63")
    page.locator(AREA).press_sequentially("# mine\n")
    page.click("#save")
    expect(page.locator("#notice-save")).to_contain_text("wasn't saved")
    assert soak.read_text("utf-16") == text

    soak.rename(soak.with_name("elsewhere.rules"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#notice-trouble")).to_contain_text("moved or deleted")
    page.click("#save")
    expect(page.locator(".notice")).to_have_count(0)
    assert soak.read_text() == "# mine\n" + text


def test_a_server_that_stops_and_starts_again(visit, expect, running, soak):
    with workbenches.local(soak) as address:
        page = visit(address)
        expect(page.locator(MEAN)).to_be_visible()
    page.locator(AREA).press_sequentially("# mine\n")
    expect(page.locator("#notice-engine")).to_contain_text("has stopped")
    running(workbenches.local(soak, port=urlsplit(address).port))
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#notice-engine")).to_contain_text("from an earlier run")
    page.reload()
    expect(page.locator("#notice-restart")).to_contain_text("from an earlier run")
    page.click("#drafts-button")
    page.locator("#drafts").get_by_role("link", name="soak.rules").click()
    expect(page.locator(AREA)).to_have_value("# mine\n" + soak.read_text())
