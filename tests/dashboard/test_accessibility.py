"""axe-core on every view and dialog, and the keyboard's way through them."""

from datetime import timedelta

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app.services.context import wall_clock
from app.services.simulations import add_demo_tickers
from tests.generated import random_walk

TABS = ["forecast", "quarters", "regression", "pca", "factors", "training"]
VIEWS = ["/", *(f"/ticker/SIM-BIRCH/{name}" for name in TABS), "/portfolio", "/alerts", "/record"]
# By view, the buttons that open a dialog.
DIALOGS = {
    "/": ["Import a file", "Check the sources of data", "Remove ACME", "Key"],
    "/ticker/SIM-BIRCH/forecast": ["Import report dates"],
    "/ticker/ACME/forecast": ["Change source", "Remove wrong days"],
    "/portfolio": ["Edit", "New portfolio", "Remove this portfolio"],
}
KEY = "a-key-long-enough-to-be-accepted"
SERIOUS = """async ([context, runOnly]) => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame); // Sizes have been observed.
    const options = { resultTypes: ["violations"], ...(runOnly && { runOnly }) };
    const { violations } = await axe.run(context, options);
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}"""
# What a phone and the dark theme can change.
OF_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "target-size"]


def findings(tab, within="html"):
    """Both wide and light, and narrow and dark. A chart counts as one labelled image."""
    page = tab.page
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    context = {"include": [within], "exclude": ["plotly-chart > *"]}
    found = page.evaluate(SERIOUS, [context, None])
    # It stays as it is left, since each change redraws every chart.
    is_wide = page.viewport_size["width"] > 360
    page.set_viewport_size({"width": 360 if is_wide else 1280, "height": 800})
    page.emulate_media(color_scheme="dark" if is_wide else "light")
    return found + page.evaluate(SERIOUS, [context, OF_LOOKS])


def tab_to(tab, target):
    for _ in range(150):
        tab.page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def test_axe_finds_nothing_serious_and_keys_open_and_leave_every_dialog(start, visit):
    server, found = start(api_key=KEY), {}
    server.headers["Authorization"] = f"Bearer {KEY}"
    tab = visit(server)
    tab.expected_statuses = {401}
    tab.sees("This server needs a key")
    found["the key"] = findings(tab, "dialog")
    tab.page.keyboard.type(f"{KEY}\n")
    tab.sees("Nothing is tracked yet")
    found["an empty install"] = findings(tab)
    tab.page.evaluate("document.querySelector('footer').append(document.createElement('button'))")
    assert findings(tab, "footer") == ["button-name: <button></button>"]  # So axe is at work.

    server.call(add_demo_tickers)
    server.upload("ACME", random_walk(70))
    a_year_ago = str(wall_clock().date() - timedelta(365))
    server.result("/backtests", {"start": a_year_ago, "model": "ewma", "tickers": ["SIM-BIRCH"]})
    server.result("/models")
    server.settle()
    tab.page.reload()
    for view in dict.fromkeys([*VIEWS, *DIALOGS]):
        tab.page.locator("main h1").evaluate("(_, view) => (location.hash = view)", view)
        tab.page.evaluate("() => new Promise((resolve) => setTimeout(resolve))")
        if "/ticker/" in view:
            expect(tab.page.locator(f"nav [aria-current][href='#{view}']")).to_be_visible()
        tab.settle()
        found[view] = findings(tab)
        for name in DIALOGS.get(view, []):
            opener = tab.button(name).first
            tab_to(tab, opener)
            tab.page.keyboard.press("Enter")
            expect(tab.page.locator("dialog:focus-within")).to_be_visible()
            found[name] = findings(tab, "dialog")
            tab.page.keyboard.press("Escape")
            expect(opener).to_be_focused()

    tab.page.evaluate("location.hash = '/'")
    tab.field("Symbols to add").fill("NOPE")
    tab.page.keyboard.press("Enter")
    tab.link("Watchlist as CSV").focus()
    server.upload("LATE", random_walk(5))
    expect(tab.row("LATE")).to_be_visible()
    expect(tab.link("Watchlist as CSV")).to_be_focused()
    expect(tab.page.locator("#notices")).to_contain_text("NOPE")
    found["a notice"] = findings(tab, "#tray")
    assert {place: faults for place, faults in found.items() if faults} == {}
