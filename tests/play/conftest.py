from contextlib import ExitStack
from itertools import count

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
        profiles.append(browser.new_context(**{"viewport": workbenches.WIDE} | options))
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
        expect(other.locator(workbenches.AREA)).to_be_editable()
        return other

    return open_tab


@pytest.fixture(params=["local", "exported"])
def start(request, browser, running, tmp_path):
    """Starts each form of the workbench in turn, and gives its address."""
    if request.param == "local":
        return lambda *arguments: running(workbenches.local(*arguments))
    return lambda *arguments: running(workbenches.exported(tmp_path, *arguments))


@pytest.fixture(scope="package")
def site(browsers, tmp_path_factory):
    """The folder and address of one export, for the tests that don't change it."""
    folder = tmp_path_factory.mktemp("host")
    with workbenches.exported(folder) as address:
        yield folder / "site", address


@pytest.fixture(scope="package")
def shared_pages(browsers, site):
    """A page of each form, and the errors in their scripts. The exported one is slow to start."""
    profile = browsers("chromium").new_context(permissions=["clipboard-read", "clipboard-write"])
    profile.set_default_timeout(120_000)
    pages, errors = {}, []
    profile.on("weberror", lambda error: errors.append(error.error.stack))
    with workbenches.local() as address:
        for form, where in {"local": address, "exported": site[1]}.items():
            pages[form] = profile.new_page()
            pages[form].goto(where)
        yield pages, errors, count()
        profile.close()


@pytest.fixture(params=["local", "exported"])
def show(request, shared_pages, expect):
    """Opens rules in each form's shared page, as a link that it has never seen, and gives it."""
    pages, errors, numbers = shared_pages
    page = pages[request.param]
    page.bring_to_front()
    page.set_viewport_size(workbenches.WIDE)

    def open_rules(text=BASE, **more):
        name = f"test{next(numbers)}.rules"
        page.evaluate("to => (location.hash = to)", workbenches.fragment(name, text, **more))
        expect(page.locator("#name")).to_have_text(name)
        expect(page.locator("#verdict")).not_to_be_empty()
        return page

    open_rules.soak = BASE
    yield open_rules
    page.evaluate(
        """() => {
            for (const each of document.querySelectorAll("dialog")) each.close();
            for (const each of document.querySelectorAll("[popover]")) each.hidePopover();
            for (const each of document.querySelectorAll(".notice")) each.remove();
            document.querySelector("#baseline:not([hidden]) #unpin")?.click();
            document.getElementById("cheats").hidden = true;
            document.getElementById("more").open = false;
            localStorage.clear();
        }"""
    )
    found, errors[:] = list(errors), []
    assert not found
