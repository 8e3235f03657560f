"""Runs each `sh` and `python` block of the docs, in order. `console` blocks install or deploy."""

import re
import subprocess
import sys
from pathlib import Path

from app.settings import Settings
from tests.frames.made_up import quarterly_reports
from tests.generated import as_csv, random_walk
from tests.processes import environment
from tests.standins.yahoo import Listing, crypto

ROOT = Path(__file__).parents[1]
FIRST = [ROOT / "README.md", ROOT / "docs/getting-started.md"]
PAGES = [*FIRST, *sorted(set((ROOT / "docs").glob("*.md")) - set(FIRST)), ROOT / "CHANGELOG.md"]
STRICT_SHELL = 'set -euo pipefail; curl() { command curl -sS --fail-with-body "$@"; }\n'


def test_the_examples_run(lite, yahoo, sqlite_url, tmp_path):
    for seed, symbol in enumerate(["AAPL", "MSFT", "KO"]):
        yahoo.listings[symbol] = Listing(random_walk(700, seed))
    yahoo.listings["BTC-USD"] = crypto(random_walk(1000, 3, calendar="24/7"))
    (tmp_path / "watchlist.txt").write_text("MSFT\nKO\n")
    (tmp_path / "prices.csv").write_bytes(as_csv(random_walk(700, 4)))
    (tmp_path / "many.csv").write_bytes(as_csv(random_walk(700, 5), Ticker="OTHER"))
    for seed, symbol in enumerate(["KO", "PEP"]):
        (tmp_path / f"{symbol}.csv").write_bytes(as_csv(random_walk(700, seed)))
    quarterly_reports().to_csv(tmp_path / "reports.csv", index=False)
    blocks = [
        (page.name, *block)
        for page in PAGES
        for block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    assert len(blocks) > 5
    for page, language, code in blocks:
        code = re.sub(r"(http://)?(localhost|127\.0\.0\.1):8000", lite.url, code)
        command = (
            ["bash", "-c", STRICT_SHELL + code]
            if language == "sh"
            else [sys.executable, "-c", code]
        )
        env = environment(sqlite_url, yahoo)
        result = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, f"{page}:\n{code}\n{result.stdout[-500:]}{result.stderr}"
    failures = lite.read("/jobs", state="failed")["jobs"]
    assert [job["error"] for job in failures] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"


def test_every_setting_is_documented():
    documented = set(re.findall(r"`TICKCONE_(\w+)`", (ROOT / "docs/settings.md").read_text()))
    assert documented == {name.upper() for name in Settings.model_fields}
