"""The risk of 200 holdings with 9,000 bars each, from a server that has just started."""

import time

import psutil

from benchmarks.bench import DATABASES, Row, market_walks, ms, scratch_database, settle, timed
from tests.generated import as_csv
from tests.processes import environment, serving
from tests.service import ok, problem
from tickcone import limits
from tickcone.portfolio.parts import MOST_MODELLED

HOLDINGS, BARS = 200, 9000


def fill(client):
    for symbol, bars in market_walks(HOLDINGS, BARS).items():
        ok(client.post(f"/tickers/{symbol}/prices", content=as_csv(bars)))
    # The slowest case: as many holdings as can be are large enough for a forecast of their own.
    sizes = [10_000] * MOST_MODELLED + [100] * (HOLDINGS - MOST_MODELLED)
    typed = ", ".join(f"T{seed} ${size}" for seed, size in enumerate(sizes, 1))
    ok(client.post("/portfolios/main/holdings", content=typed))
    settle(client)


def first_answer(client):
    """Its seconds on the clock, and those of the server's processor."""
    process = psutil.Process(client.process.pid)
    before = sum(process.cpu_times()[:2])
    answers = []
    seconds = timed(lambda: answers.append(ok(client.get("/portfolios/main/risk"))))
    assert (answers[0]["model"], len(answers[0]["holdings"])) == ("lstm", HOLDINGS)
    return seconds, sum(process.cpu_times()[:2]) - before


def measure(_bench):
    too_many = {
        "holdings": [{"ticker": f"T{n}", "quantity": 1} for n in range(20 * limits.HOLDINGS)]
    }
    for kind in DATABASES:
        with scratch_database(kind) as (folder, url):
            with serving(env=environment(url), log=folder / "log") as client:
                fill(client)
            with serving(env=environment(url), log=folder / "log") as client:
                time.sleep(2)  # The start-up's own work ends.
                seconds, cpu = first_answer(client)
                refusal = timed(lambda: problem(client.put("/portfolios/x", json=too_many), 413))
        what = f"Risk of {HOLDINGS} holdings, cold, {kind}"
        yield Row(what, f"{ms(seconds)} ({ms(cpu)} of CPU)", "", "", "under 1 s", seconds < 1)
        yield Row(
            f"Refusing 20,000 holdings, {kind}", ms(refusal), "", "", "under 1 s", refusal < 1
        )
