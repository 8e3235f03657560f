"""Codes and remedies: that they reach every kind of answer, and that no message lacks them."""

import ast
import pickle
import re
from pathlib import Path

from app.schemas.tickers import RefreshReport
from tests.generated import as_csv, random_walk, scaled
from tests.service import ok, problem
from tests.standins.yahoo import Listing
from tickcone.advice import Advice, Remedy, joined
from tickcone.errors import Conflict

ROOT = Path(__file__).parents[2]
REPLACE = {"purpose": "replace the stored prices", "options": {"replace": True}, "call": None}
NAMES_AN_OPTION = re.compile(r"\b(GET|POST|PUT|DELETE) /|(^|\s)[a-z_]+=|\s--[a-z]")


def sources():
    """All that can end up in the dashboard. `frames` speaks to callers of the library."""
    for folder in ("tickcone", "app/services", "app/providers"):
        for path in (ROOT / folder).rglob("*.py"):
            if "frames" not in path.relative_to(ROOT).parts:
                yield path, list(ast.walk(ast.parse(path.read_text())))


def test_calls_and_options_are_named_only_by_remedies():
    found = []
    for path, nodes in sources():
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        found += [
            f"{path.name}:{text.lineno}: {text.value}"
            for text in texts
            if text not in docstrings
            and len(text.value.split()) > 2
            and NAMES_AN_OPTION.search(text.value)
        ]
    assert found == [], "Say it with a Remedy, which each front end puts in its own terms"


def test_every_code_is_documented():
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text()))
    codes = set()
    for _, nodes in sources():
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            given = call.args[:1] if ast.unparse(call.func) == "Advice" else []
            given += [keyword.value for keyword in call.keywords if keyword.arg == "code"]
            codes |= {node.value for node in given if isinstance(node, ast.Constant)}
    assert "prices_differ" in codes
    assert codes - documented == set()


def test_advice_outlasts_joining_and_another_process():
    advice = Advice("prices_differ", "They differ.", Remedy(**REPLACE))
    error = pickle.loads(pickle.dumps(Conflict(joined("Nothing was stored.", advice, advice[:0]))))

    cause = "Nothing was stored. They differ."
    assert str(error) == f"{cause} Use replace=true to replace the stored prices."
    assert str(error).parts() == {"code": "prices_differ", "cause": cause, "remedies": [REPLACE]}
    assert str(Conflict("Plain.")).code == "conflict"


def test_problems_jobs_and_stored_errors_carry_codes_and_remedies(api, yahoo):
    bars = random_walk(40)
    api.upload("MINE", bars)
    refusal = api.post("/tickers/MINE/prices", content=as_csv(scaled(bars, 2)))
    answer = refusal.json()
    assert (answer["code"], answer["remedies"]) == ("prices_differ", [REPLACE])
    assert problem(refusal, 409).startswith(f"{answer['cause']} Use replace=true")
    assert api.get("/nope").json()["code"] == "not_found"
    assert api.post("/prices", content="AAPL\nKO\n").json()["code"] == "is_ticker_list"
    (skipped,) = api.read("/forecast", model="ewma")["skipped"]
    assert skipped["advice"]["reason"]["code"] == "too_little_history"

    job = ok(api.post("/tickers?wait=60", content="APPL, Tesla, Coca Cola"))
    advice = job["advice"]["error"]
    assert (job["state"], advice["code"]) == ("failed", "unknown_symbol")
    assert [one["options"]["q"] for one in advice["remedies"]] == ["APPL", "TESLA", "Coca Cola"]
    assert RefreshReport(**job["result"]).model_dump(mode="json") == job["result"]

    yahoo.listings["ACME"] = Listing(bars)
    api.result("/tickers/ACME/refresh")
    yahoo.listings["ACME"] = Listing(scaled(bars, 100))
    api.job("/tickers/ACME/refresh")
    stored = api.read("/tickers/ACME")["advice"]["last_error"]
    assert (stored["code"], stored["remedies"][0]["options"]) == ("new_jump", {"replace": True})
    told = [one["advice"]["text"] for one in api.read("/briefing")["items"] if "advice" in one]
    assert [one["remedies"] for one in told] == [stored["remedies"]]

    before = api.read("/activity")
    api.delete("/tickers/ACME")
    assert api.result("/prices/refresh")["tickers"] == []
    after = api.read("/activity", after=before["last_job"])
    assert after["revision"] != before["revision"]
    assert ("refresh", "succeeded") in [(job["kind"], job["state"]) for job in after["jobs"]]
    assert not after["stalled"]
