"""Writes the examples that /docs shows, from a real server: python -m tests.record_examples"""

import json
import tempfile

from app.api.openapi import EXAMPLES
from app.settings import Settings
from tests.service import Service, ok
from tests.showcase import fill, reads
from tests.standins import every_provider_at
from tests.standins.macro import macro_server, quarterly_filings
from tests.standins.receivers import Webhook
from tests.standins.yahoo import YahooStandIn


def shortened(value):
    if isinstance(value, dict):
        return {name: shortened(part) for name, part in value.items()}
    if isinstance(value, list):
        return [shortened(part) for part in value[-1:]]
    return float(f"{value:.5g}") if isinstance(value, float) else value


def record(folder, yahoo, macro, webhook):
    macro.serve_generated("ACME", "AAPL")
    macro.serve_filings(2, quarterly_filings([2023]))
    settings = Settings(
        _env_file=None,
        database_url=f"sqlite+aiosqlite:///{folder}/examples.db",
        offline=False,
        **every_provider_at(macro.url) | {"yahoo_url": yahoo.url},
        sec_contact="Example example@example.com",
        notify=webhook.address,
    )
    api = Service(settings)
    try:
        answers = fill(api, yahoo)
        for path, address, query in reads(api):
            if path != "/metrics":
                answers[f"GET {path}"] = api.read(address, **query)
        for path in ("/messages/test", "/messages/briefing"):
            answers[f"POST {path}"] = ok(api.post(path))
        answers["POST /check"] = ok(api.post("/check"))
        answers["GET /metrics"] = "tickcone_database_up 1.0\ntickcone_worker_up 1.0\n"
        job = api.post("/backtests", json={"start": "2022-01-01"}).headers["location"]
        answers["DELETE /jobs/{id}"] = ok(api.delete(job))
        return answers
    finally:
        api.stop()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        YahooStandIn() as yahoo,
        macro_server() as macro,
        Webhook() as webhook,
    ):
        examples = shortened(record(folder, yahoo, macro, webhook))
    lines = (f"{json.dumps(call)}: {json.dumps(examples[call])}" for call in sorted(examples))
    EXAMPLES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
