from contextlib import ExitStack

import pytest
import workbenches

BASE = """\
ruleset "Soak"
kind armor:
  soak: whole
armor:
  | name    | soak |
  | Leather | 2    |
  | Plate   | 6    |
procedure attack:
  input armor = leather
  input damage: dice = d8
  track hp = 1
  output taken = 0
  until hp <= 0 "down"
  step hurt:
    blow = roll(damage)
    taken = max(0, blow - armor.soak)
    hp -= taken
example "Leather stops two" of attack:
  rolled blow = 5
  expect taken == 3
"""


@pytest.fixture
def soak(tmp_path):
    """A d8 against armor 2 deals 21/8, and drops the one hit point in 4/3 rounds."""
    path = tmp_path / "private" / "soak.rules"
    path.parent.mkdir()
    path.write_bytes(BASE.encode())
    return path


@pytest.fixture
def house(soak):
    """It makes leather 4, for a mean of 10/8."""
    path = soak.with_name("house.rules")
    path.write_bytes(b'extends "./soak.rules"\nchange armor leather:\n  soak = 4\n')
    return path


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture(scope="package")
def browsers():
    if not workbenches.PYODIDE:
        pytest.skip("the browser tests are run by .ci/browser")
    with workbenches.browsers() as named:
        from playwright.sync_api import expect

        expect.set_options(timeout=120_000)
        yield named


@pytest.fixture
def browser(request, browsers):
    """Chromium, unless a test has the names of browsers as this fixture's parameters."""
    return browsers(getattr(request, "param", "chromium"))


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(browser):
    """Opens an address in a browser profile of its own. Any error in a script fails the test."""
    profiles, errors = [], []

    def open_page(address, prepare=None, **options):
        profiles.append(
            browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        )
        profiles[-1].set_default_timeout(120_000)
        profiles[-1].on("weberror", lambda error: errors.append(error.error.stack))
        if prepare:
            prepare(profiles[-1])
        page = profiles[-1].new_page()
        page.goto(address)
        return page

    yield open_page
    for profile in profiles:
        profile.close()
    assert not errors


@pytest.fixture
def edit(visit, expect, running):
    """Plays a file, and gives its page once that has odds."""

    def open_file(path, prepare=None, **options):
        page = visit(running(workbenches.local(path)), prepare, **options)
        expect(page.locator(workbenches.MEAN)).to_be_visible()
        return page

    return open_file


@pytest.fixture
def tab(expect):
    """Opens another tab beside a page, on its address or the one given."""

    def open_tab(page, address=None):
        other = page.context.new_page()
        other.goto(address or page.url)
        expect(other.locator("textarea")).to_be_editable()
        return other

    return open_tab


@pytest.fixture(params=["local", "exported"])
def start(request, browser, running, tmp_path):
    """Starts each form of the workbench in turn, and gives its address."""
    if request.param == "local":
        return lambda *arguments: running(workbenches.local(*arguments))
    return lambda *arguments: running(workbenches.exported(tmp_path, *arguments))
