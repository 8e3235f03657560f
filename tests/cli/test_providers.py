"""`tickcone refresh` with a provider that is out, and with another source."""

from tests.generated import random_walk
from tests.processes import environment, tickcone
from tests.standins.tiingo import TOKEN, Share, tiingo_server
from tests.worker.test_outages import go_out


def test_refresh_gives_up_on_one_source_and_takes_another(sqlite_url, yahoo):
    requests = go_out(yahoo)
    with tiingo_server() as tiingo:
        env = environment(sqlite_url, yahoo, tiingo_url=tiingo.url, tiingo_token=TOKEN)
        refused = tickcone("refresh", *(f"S{number}" for number in range(40)), env=env)
        assert (refused.returncode, len(requests) <= 45) == (1, True)
        assert " ".join(refused.stdout.split()).count("40 tickers wait. Yahoo is limiting") == 1

        tiingo.shares["S1"] = Share(random_walk(30))
        moved = tickcone("refresh", "S1", "--source", "tiingo", "-f", "csv", env=env)
        assert (moved.returncode, moved.stdout.splitlines()[1]) == (0, "S1,succeeded,30,0,0,")
