"""Conflicts, rewritten history and wrong days."""

from tests.cli.test_commands import run  # noqa: F401
from tests.generated import as_csv, random_walk, scaled
from tests.standins.yahoo import Listing


def test_prices_are_corrected_by_commands(run, lite, yahoo, tmp_path):  # noqa: F811
    bars = random_walk(40)
    yahoo.listings["A"] = Listing(bars)
    lite.result("/tickers/A/refresh")
    lite.upload("B", bars)
    lite.stop()
    for name in "ABC":
        (tmp_path / f"{name}.csv").write_bytes(as_csv(scaled(bars, 2)))
    said = " ".join(run("import A.csv B.csv C.csv", exits=4).split())
    assert all(part in said for part in ("A.csv: A closed", "B.csv: B closed", "other 1 files"))
    assert "B was skipped" in run("import B.csv C.csv --skip-conflicts")

    yahoo.listings["A"] = Listing(scaled(bars, 0.5), splits={bars.date[-2]: 2})
    assert "History was rewritten: 40 closes" in run("refresh A")
    assert "A,2,38" in run("remove-prices A --start 2024-06-27 --end 2024-06-28 -f csv")
