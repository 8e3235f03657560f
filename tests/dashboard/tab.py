"""A browser tab that remembers what went wrong in it."""

import re

from playwright.sync_api import expect

from tests.service import until

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


class Tab:
    def __init__(self, page, origin):
        self.page, self._origin = page, origin
        self.requests, self._errors = [], []
        # Chromium logs every refused request as an error, even one that the page handles.
        self.expected_statuses = set()
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.on("console", self._log)

    def _log(self, message):
        refusal = re.match(r"Failed to load resource: .* status of (\d+)", message.text)
        if message.type == "error" and not (refusal and int(refusal[1]) in self.expected_statuses):
            self._errors.append(f"{message.text} ({message.location['url']})")

    def faults(self):
        own = (f"{self._origin}/", f"blob:{self._origin}/", "data:")
        return self._errors + [url for url in self.requests if not url.startswith(own)]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def panel(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def row(self, symbol):
        return self.panel("Your tickers").get_by_role("row").filter(has=self.link(symbol))

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def settle(self):
        """Waits until every panel, cell and chart has loaded, none of them with an error."""
        self.page.locator("main:has(h1):not(:has(.loading, [aria-busy]))").wait_for()
        assert self.page.locator("main [role=alert]").all_inner_texts() == []

    def open_view(self, name):
        self.link(name).click()
        expect(self.link(name)).to_have_attribute("aria-current", "page")
        self.settle()

    def traces(self, title):
        """The data of the chart with this title, by name, once it is drawn."""
        chart = self.page.get_by_role("img", name=title)
        expect(chart.locator(".cartesianlayer .trace").first).to_be_attached()
        # A job that ends just now makes the panel draw a new chart.
        data = until(lambda: chart.evaluate("chart => chart.data"))
        return {trace.get("name"): trace for trace in data}

    def choose_file(self, name, content):
        self.field("File (CSV, spreadsheet, JSON or Parquet)").set_input_files(
            {"name": name, "mimeType": "text/csv", "buffer": content}
        )
