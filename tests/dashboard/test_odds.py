import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.generated import random_walk
from tests.service import until

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def acme(idle):
    idle.upload("ACME", random_walk(300))
    return idle


def price_field(tab):
    return tab.page.get_by_label("Odds of a price")


def price_line(tab):
    return tab.page.get_by_role("slider", name="Price line")


def readout(tab):
    return tab.page.locator(".odds").get_by_role("status")


def in_address(tab):
    return float(until(lambda: tab.page.evaluate("location.hash.split('price=')[1]")).split("&")[0])


def odds_asked(tab):
    return [parse_qs(urlsplit(url).query) for url in tab.requests if "/odds?" in url]


def assert_shows_the_odds(tab, server, price, **params):
    expect(readout(tab)).to_contain_text(re.compile(rf"Closes above {price:,g}0?\d"))
    tab.settle()
    odds = server.read("/tickers/ACME/odds", price=price, wait=0, **params)
    shown = [float(text.split("%")[0]) for text in readout(tab).locator("dd").all_inner_texts()]
    expected = [100 * odds[name] for name in ("close_above", "close_below", "touch")]
    assert shown == pytest.approx(expected, abs=0.5)


def height_of(tab, price):
    """Where the chart's own axis labels put this price, in the window."""
    labels = tab.page.locator("plotly-chart .ytick text").all()
    (low, bottom), (high, top) = (
        (float(label.text_content()), (box := label.bounding_box())["y"] + box["height"] / 2)
        for label in (labels[0], labels[-1])
    )
    return bottom + (price - low) / (high - low) * (top - bottom)


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_typed_price_moves_the_line_and_follows_the_horizon_and_model(acme, visit):
    price = round(acme.closes("ACME")[-1] * 1.03, 1)
    tab = visit(acme, "/#/ticker/ACME?days=20")
    price_field(tab).fill(f"${price}")
    assert_shows_the_odds(tab, acme, price, days=20)
    assert middle_of(price_line(tab))[1] == pytest.approx(height_of(tab, price), abs=2)

    tab.field("Or until").fill("2024-09-30")
    tab.field("Model").select_option("fixed_band")
    tab.page.reload()
    expect(readout(tab)).to_contain_text("On 30 Sep 2024")
    assert_shows_the_odds(tab, acme, price, until="2024-09-30", model="fixed_band")

    price_field(tab).press("ArrowDown")
    lower = float(price_field(tab).input_value())
    assert price - 1 < lower == in_address(tab) < price
    price_line(tab).press("PageUp")
    higher = in_address(tab)
    assert price < higher == float(price_field(tab).input_value())
    assert_shows_the_odds(tab, acme, higher, until="2024-09-30", model="fixed_band")


def test_a_mouse_drags_the_line_without_a_redraw_or_a_flood(acme, visit):
    wanted = acme.closes("ACME")[-1] * 0.97
    tab = visit(acme, "/#/ticker/ACME", viewport={"width": 1200, "height": 1200})
    tab.settle()
    drawn = tab.page.locator("plotly-chart").element_handle()
    tab.requests.clear()

    x, y = middle_of(price_line(tab))
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x + 40, height_of(tab, wanted), steps=60)
    price = float(price_field(tab).input_value())
    assert price == pytest.approx(wanted, rel=0.003)
    assert_shows_the_odds(tab, acme, price)
    tab.page.mouse.up()

    assert in_address(tab) == price
    assert len(odds_asked(tab)) < 30
    assert not any("/forecast" in url or "/prices" in url for url in tab.requests)
    assert drawn.evaluate("chart => chart.isConnected")


def test_a_finger_drags_the_line_and_not_the_page(acme, visit):
    wanted = acme.closes("ACME")[-1] * 0.97
    tab = visit(acme, "/#/ticker/ACME?period=All", **PHONE)
    tab.settle()
    tab.page.locator("plotly-chart").evaluate("chart => chart.scrollIntoView({block: 'center'})")
    scrolled = tab.page.evaluate("scrollY")
    (x, start), end = middle_of(price_line(tab)), height_of(tab, wanted)

    screen = tab.page.context.new_cdp_session(tab.page)
    for step in range(11):
        finger = {"x": x, "y": start + 10 + (end - start) * step / 10}
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    assert in_address(tab) == pytest.approx(wanted, rel=0.01)
    assert tab.page.evaluate("scrollY") == scrolled
    assert_shows_the_odds(tab, acme, in_address(tab))


def test_prices_are_read_as_people_type_them(idle, visit):
    idle.upload("ACME", random_walk(300), currency="GBp")
    tab = visit(idle, "/#/ticker/ACME?price=nonsense")
    read_as = {
        "1,234.5": 1234.5,
        "60,5": 60.5,
        "1.234,75": 1234.75,
        "1 200": 1200,
        "70,125": 70.125,
        "$200": 200,
        "1,25,000": 125_000,
        ".5": 0.5,
        "9.5k": 9500,
        "72p": 72,
        "£0.81": 81,
        "90 GBp": 90,
    }
    for typed, price in read_as.items():
        price_field(tab).fill(typed)
        price_field(tab).press("Enter")
        assert in_address(tab) == price, typed

    for typed, fault in {
        "<b>ten</b>": "“<b>ten</b>” is not a price",
        "-5": "must be above zero",
        "1.2.3": "“1.2.3” is not a price",
        "0": "must be above zero",
        "5%": "“5%” is not a price",
    }.items():
        price_field(tab).fill(typed)
        price_field(tab).press("Enter")
        expect(readout(tab)).to_contain_text(fault)
        assert in_address(tab) == 90


def test_tiny_odds_are_not_shown_as_none(acme, visit):
    tab = visit(acme, "/#/ticker/ACME?price=5000")
    expect(readout(tab).locator("dd")).to_contain_text(["under 0.1%", "over 99.9%", "under 0.1%"])
    expect(price_line(tab)).to_have_text("5,000, above the chart")


def test_a_late_answer_does_not_replace_a_newer_one(acme, visit):
    price = round(acme.closes("ACME")[-1])
    tab = visit(acme, "/#/ticker/ACME")
    tab.settle()
    held = []
    tab.page.route(re.compile(r"/odds\?.*price=11&"), lambda route: held.append(route))
    with tab.page.expect_request(re.compile("price=11&")):
        price_field(tab).fill("11")
    price_field(tab).fill(str(price))
    assert_shows_the_odds(tab, acme, price)

    held[0].fulfill(json=acme.read("/tickers/ACME/odds", price=11, wait=0))
    tab.page.wait_for_timeout(300)
    assert f"Closes above {price}" in readout(tab).inner_text()
