"""The files in monitoring/, in a real Prometheus that scrapes the service."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from app.api import metrics
from app.db.faults import DatabaseAway
from app.services.monitoring import report_in
from tests.conftest import require
from tests.mysql_server import TOOLS_PATH, free_port
from tests.processes import answers, launch, local_client, stopped_at_the_end
from tests.service import ok, until
from tests.showcase import fill

FILES = Path(__file__).parents[2] / "monitoring"
PROMETHEUS, PROMTOOL = (shutil.which(name, path=TOOLS_PATH) for name in ("prometheus", "promtool"))


@contextmanager
def scraping(api, folder):
    """The shipped configuration, with the key's lines switched on and a quicker pace."""
    shutil.copytree(FILES, folder)
    config, port = folder / "prometheus.yml", free_port()
    text = config.read_text().replace("127.0.0.1:8000", api.url.removeprefix("http://"))
    text = text.replace("# authorization", "authorization").replace("#   cred", "  cred")
    config.write_text(text.replace("scrape_interval: 1m", "scrape_interval: 500ms"))
    (folder / "read-key").write_text("read")
    options = [f"--config.file={config}", f"--web.listen-address=127.0.0.1:{port}"]
    options.append(f"--storage.tsdb.path={folder}/data")
    process = launch(*options, env={}, log=folder / "log", program=PROMETHEUS)
    with stopped_at_the_end(process), local_client(port) as client:
        until(lambda: process.poll() is not None or answers(client, "/-/ready"))
        assert process.poll() is None, (folder / "log").read_text()
        yield client


def test_every_query_returns_data_and_each_rule_only_in_its_trouble(
    start, yahoo, tmp_path, monkeypatch
):
    require(PROMETHEUS and PROMTOOL, "Prometheus is not installed: put it and promtool on the PATH")
    for kind, file in (("config", "prometheus.yml"), ("rules", "alerts.yml")):
        checked = subprocess.run([PROMTOOL, "check", kind, FILES / file], capture_output=True)
        assert checked.returncode == 0, checked.stderr
    refusing = yahoo.url.replace("http", "json")  # It takes no POST.
    api = start(api_key="full", read_key="read", notify=refusing)
    api.headers["Authorization"] = "Bearer full"

    with scraping(api, tmp_path / "prometheus") as prometheus:

        def has_data(query):
            found = ok(prometheus.get("/api/v1/query", params={"query": query}))["data"]["result"]
            return any(one["value"][1] != "NaN" for one in found)

        (group,) = ok(prometheus.get("/api/v1/rules"))["data"]["groups"]
        rules = {rule["name"].removeprefix("Tickcone"): rule["query"] for rule in group["rules"]}
        seen = set()

        def become_true(*names):
            until(lambda: all(has_data(rules[name]) for name in names), 30)
            seen.update(names)

        def true_rules():
            api.call(report_in)
            return {name for name, query in rules.items() if has_data(query)}

        become_true("NoWorker")
        fill(api, yahoo)
        api.delete("/tickers/CORN")  # It is stale.
        panels = json.loads((FILES / "grafana-dashboard.json").read_text())["panels"]
        for query in (target["expr"] for panel in panels for target in panel["targets"]):
            until(lambda query=query: has_data(query), 30)
        become_true("NightMissed", "MessagesWaiting")  # The service's clock is in 2024.
        until(lambda: true_rules() == {"NightMissed", "MessagesWaiting"}, 30)

        api.now += timedelta(days=5)
        del yahoo.listings["BOLT"]
        api.job("/tickers/BOLT/refresh")
        held = [{"ticker": "ACME", "quantity": 10}, {"ticker": "NONE", "quantity": 1}]
        debt = {"USD": -9.9 * api.closes("ACME")[-1]}
        ok(api.put("/portfolios/geared", json={"holdings": held, "cash": debt}))
        become_true("StalePrices", "RefreshFailing", "PortfolioUnpriced", "PortfolioRisk")

        yahoo.faults["BUSY"] = [(429, b"")] * 50
        api.job("/tickers", {"symbols": ["BUSY"]})
        become_true("ProviderOut")

        yahoo.search.fault = 500, b""
        until(lambda: api.get("/search?q=a").is_error and has_data(rules["ServerErrors"]), 30)
        become_true("ServerErrors")

        async def away(_ctx):
            raise DatabaseAway("It gave no answer.")

        monkeypatch.setattr(metrics, "vitals", away)
        become_true("DatabaseDown")
        api.stop()
        become_true("Down")
        assert seen == set(rules)
