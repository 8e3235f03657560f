import random
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.generated import as_csv, bars_of, random_walk
from tests.standins.yahoo import Listing


def test_an_answer_is_revalidated_until_any_process_writes(start, database_url):
    reader, writer = start(database_url, worker=False), start(database_url, worker=False)
    bars = random_walk(30)
    writer.upload("ACME", bars[:-1])
    known = {"If-None-Match": reader.get("/tickers/ACME/trend").headers["etag"]}
    assert reader.get("/tickers/ACME/trend", headers=known).status_code == 304
    writer.upload("ACME", bars)
    assert reader.get("/tickers/ACME/trend", headers=known).json()["quarters"][-1]["bars"] == 30
    writer.delete("/tickers/ACME")
    writer.upload("ACME", bars_of([7]))
    assert reader.closes("ACME") == [7]


def test_twenty_clients_get_no_500_and_no_stale_answer(start, database_url, yahoo):
    servers, bars = [start(database_url), start(database_url)], random_walk(300)
    yahoo.listings = dict.fromkeys("AB", Listing(bars))
    file = as_csv(bars)

    def client(number):
        chance, statuses = random.Random(number), set()
        with httpx.Client(timeout=120, trust_env=False, verify=False) as http:

            def call(method, path, **options):
                response = http.request(method, chance.choice(servers).url + path, **options)
                statuses.add(response.status_code)
                return response

            for turn in range(6):
                path = f"/tickers/{chance.choice('AB')}"
                call(*chance.choice([("DELETE", path), ("POST", f"{path}/refresh")]))
                call("POST", f"{path}/prices", content=file)
                forecasts = [f"{path}/forecast?wait=0", "/forecast?wait=0"]
                call("GET", chance.choice([f"{path}/trend", *forecasts, "/briefing"]))
                if (prices := call("GET", f"{path}/prices")).is_success:
                    assert len(prices.json()["prices"]) == 300
                # Every client adds its own days to one ticker, and must see them at once.
                day = bars[number * 6 + turn :][:1]
                call("POST", "/tickers/SHARED/prices?screen=false", content=as_csv(day))
                assert str(day.date[0]) in call("GET", "/tickers/SHARED/prices").text
        return statuses

    with ThreadPoolExecutor(20) as pool:
        assert set().union(*pool.map(client, range(20))) <= {200, 202, 204, 404}
    assert servers[0].closes("SHARED") == bars.close[:120].tolist()
    assert all("unexpected" not in (job["error"] or "") for job in servers[0].read("/jobs")["jobs"])
