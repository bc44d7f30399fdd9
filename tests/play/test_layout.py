"""How the page fits a small screen, and many values."""

from workbenches import BUSY, MEAN


def test_a_phone_in_the_dark(edit, expect):
    phone = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    page = edit("armor-value", **phone)
    page.click("#roll")
    page.click("#pin")
    page.click("#more summary")
    expect(page.locator(BUSY)).to_have_count(0)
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
    expect(labels.last).to_have_text("500")
    assert labels.all_text_contents()[:3] == ["0", "1 to 4", "5 to 9"]
    assert chances.all_text_contents() == ["50.0%", "0.4%", *["0.5%"] * 99, "0.1%"]
    page.select_option("#cumulative", "at least")
    expect(page.locator("#odds tr").nth(2)).to_have_text("≥ 549.6%")


def test_a_phone_shows_the_whole_first_figure_and_goes_to_a_battles_result(show, expect):
    page = show(show.soak.replace("taken", "harm_that_gets_through_the_armor"))
    page.set_viewport_size({"width": 340, "height": 700})
    figure = page.locator("#glance").get_by_text("2.63")
    expect(figure).to_be_in_viewport(ratio=1)
    assert figure.evaluate("it => it.scrollWidth <= it.clientWidth")
    page.click("#open-battle")
    expect(page.locator("#wins[aria-busy=false] .headlines")).to_be_in_viewport(ratio=1)
