import json

from tests.generated import random_walk
from tests.processes import environment, tickcone
from tests.standins.yahoo import Listing


def test_typed_holdings_are_downloaded_and_answer_as_the_api_does(start, yahoo, sqlite_url):
    def run(*words):
        result = tickcone(*words, env=environment(sqlite_url, yahoo))
        assert result.returncode == 0, result.stderr
        return " ".join(result.stdout.split())

    yahoo.listings = {"ONE": Listing(random_walk(300, 1)), "TWO": Listing(random_walk(300, 2))}
    saved = run("hold", "mine", "60% ONE, 30% TWO", "--value", "5000")
    assert "mine is worth 5,000.00 USD" in saved
    assert "Refresh or import" not in saved
    risk = json.loads(run("risk", "mine", "--trades", "sell 5 ONE", "-f", "json"))
    assert risk["model"] == "lstm"
    assert risk == start(worker=False).read("/portfolios/mine/risk", trades="sell 5 ONE")
