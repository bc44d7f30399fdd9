"""Links and drafts from release 0.1.0 open whole, and can be upgraded where they are now refused.

The JSON file holds two links from that release's Share button, and what its two pages left in a
browser's storage. There, `2d6!kh1` kept the higher of two compounded dice. Its mean is
2 × 4.2 − 2.6 = 5.8, the sum less the lower. For `2d4!kh1` it is 2 × 10/3 − 2 = 14/3.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest
import workbenches
from workbenches import AREA, BROWSERS, MEAN

STORED = json.loads(Path(__file__).with_name("stored-by-0.1.0.json").read_text("utf-8"))
MINE = 'extends "./club.rules"\n# mine 🛡 é\n'
LUCKY = "change procedure attack:\n  modifier lucky after hurt:\n    taken += roll(2d4!kh1)\n"


@pytest.fixture
def house(tmp_path):
    for name, text in STORED["files"].items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path / "house.rules"


@pytest.fixture
def return_to(visit, house):
    """Opens an address in a browser that has the storage which that form of the page left."""
    identity = hashlib.sha256(os.fsencode(house.resolve())).hexdigest()[:32]

    def open_page(address, form):
        stored = {
            key.replace(STORED["identity"], identity): value for key, value in STORED[form].items()
        }
        script = f"""
            if (location.port && !localStorage.length) {{
                Object.assign(localStorage, {json.dumps(stored)});
            }}
        """
        return visit(address, lambda profile: profile.add_init_script(script))

    return open_page


def test_links_open_whole_and_an_upgrade_mends_their_bases_too(start, visit, expect):
    address = start()
    page = visit(address + STORED["links"]["plain"])
    area = page.locator(AREA)
    expect(page.locator(MEAN)).to_have_text("0.75")
    assert area.input_value() == MINE

    page.goto(address + STORED["links"]["refused"])
    expect(area).to_have_value(MINE + LUCKY)
    page.get_by_role("button", name="Upgrade").click()
    expect(page.locator(MEAN)).to_have_text("10.47")
    expect(area).to_have_value(MINE + LUCKY.replace("!", "!!"))
    expect(page.locator("#notices")).to_contain_text("2 places rewritten")
    for place, fix in [("club.rules, line 5", "2d6!!"), ("Line 5", "2d4!!")]:
        expect(page.locator("#notices li", has_text=fix)).to_contain_text(place)

    page.keyboard.press("Control+z")
    expect(area).to_have_value(MINE + LUCKY)
    expect(page.locator("#problems")).to_contain_text("club.rules, line 5")
    expect(page.locator("#notice-upgrade")).to_have_count(0)
    page.keyboard.press("Control+y")
    page.reload()
    expect(page.locator(MEAN)).to_have_text("10.47")
    page.click("#share")
    expect(page.locator("#sharing")).to_be_visible()
    expect(visit(page.input_value("#link")).locator(MEAN)).to_have_text("10.47")


@pytest.mark.parametrize("browser", BROWSERS, indirect=True)
def test_local_drafts_open_whole(return_to, expect, running, house):
    page = return_to(running(workbenches.local(house)), "local")
    area, draft = page.locator(AREA), f"{MINE}{LUCKY}# more\n"
    expect(area).to_have_value(draft)
    page.get_by_role("button", name="Upgrade").click()
    expect(page.locator(MEAN)).to_have_text("7.17")
    page.click("#save")
    expect(page.locator("#edited")).to_have_text("Saved")
    assert house.read_text("utf-8") == draft.replace("!", "!!")

    page.get_by_role("link", name="Armor Die").click()
    expect(area).to_have_value(STORED["files"]["club.rules"] + "# no armor die\n")
    expect(page.locator("#notices")).to_contain_text("This is your own draft")
    page.click("#drafts-button")
    page.locator("#drafts").get_by_role("link", name="house.rules").click()
    expect(area).to_have_value(MINE + "# a reader's\n")
    expect(page.locator(MEAN)).to_have_text("4.58")


def test_a_sites_draft_opens_whole(return_to, expect, running, house, tmp_path):
    page = return_to(running(workbenches.exported(tmp_path, house)), "exported")
    expect(page.locator(AREA)).to_have_value(STORED["files"]["house.rules"] + LUCKY)
    page.get_by_role("button", name="Upgrade").click()
    expect(page.locator(MEAN)).to_have_text("7.17")


def test_an_upgrade_leaves_a_base_on_disk_to_the_command(visit, expect, running, house):
    base = house.with_name("club.rules")
    old = base.read_text().replace("roll(damage)", "roll(damage) + roll(2d6!kh1)")
    base.write_text(old)
    page = visit(running(workbenches.local(house)))
    page.get_by_role("button", name="Upgrade").click()
    expect(page.locator("#notices")).to_contain_text("Run rulelang upgrade on club.rules")
    expect(page.locator("#revert")).to_be_hidden()
    assert base.read_text() == old


def test_an_upgrade_takes_back_nothing_that_was_typed_meanwhile(visit, expect, running):
    network = """
        const plainFetch = fetch;
        fetch = async (address, options) => {
            if (options?.body?.includes('"method":"upgrade"')) {
                await new Promise((release) => (window.release = release));
            }
            return plainFetch(address, options);
        };
    """
    address = running(workbenches.local()) + STORED["links"]["refused"]
    page = visit(address, lambda profile: profile.add_init_script(network))
    page.get_by_role("button", name="Upgrade").click()
    page.locator(AREA).press_sequentially("# meanwhile\n")
    page.evaluate("release()")
    expect(page.locator("#notices")).to_contain_text("Press Upgrade again")
    assert page.input_value(AREA) == f"# meanwhile\n{MINE}{LUCKY}"
