from types import SimpleNamespace

from tests.dashboard.test_keys import enter_key
from tests.generated import random_walk
from tests.standins.proxy import proxy_at_tc


def test_both_pages_work_under_a_sub_path_that_the_server_is_not_told(start, visit):
    server = start(worker=False, api_key="the-key")
    server.headers["Authorization"] = "Bearer the-key"
    server.upload("ACME", random_walk(30))
    with proxy_at_tc(server.url) as address:
        tab = visit(SimpleNamespace(url=f"{address}/tc"), "/#/ticker/ACME/quarters")
        tab.expected_statuses = {401}
        enter_key(tab, "the-key")
        tab.page.locator(".cartesianlayer .trace").first.wait_for(state="attached")
        tab.settle()
        tab.link("API reference").click()
        call = tab.page.locator("#operations-Operations-get_health")
        call.locator(".opblock-summary-control").click()
        tab.button("Try it out").click()
        tab.button("Execute").click()
        call.locator(".live-responses-table").get_by_text('"sqlite"').wait_for()
