import pytest
from playwright.sync_api import expect

from tests.generated import random_walk

FULL, READ = "the-full-key-of-this-test", "the-read-key-of-this-test"


@pytest.fixture
def locked(start):
    server = start(worker=False, api_key=FULL, read_key=READ)
    server.headers["Authorization"] = f"Bearer {FULL}"
    return server


def enter_key(tab, key):
    tab.field("API key").fill(key)
    tab.button("Continue").click()


def test_the_key_is_asked_for_once_and_kept(locked, visit):
    locked.upload("ACME", random_walk(5))
    tab = visit(locked)
    tab.expected_statuses = {401}
    enter_key(tab, "a-wrong-key")
    tab.sees("That key was not accepted")
    enter_key(tab, FULL)
    expect(tab.row("ACME")).to_be_visible()

    tab.page.reload()
    with tab.page.expect_download() as download:
        tab.panel("Your tickers").get_by_role("link", name="Watchlist as CSV").click()
    assert download.value.path().read_bytes() == locked.get("/overview?format=csv&wait=0").content
    assert not any(FULL in url for url in tab.requests)

    tab.button("Key").click()
    enter_key(tab, "a-mistyped-key")
    tab.sees("That key was not accepted")
    tab.button("Cancel").click()
    tab.page.reload()
    expect(tab.row("ACME")).to_be_visible()

    tab.button("Key").click()
    tab.button("Forget the key").click()
    tab.sees("This server needs a key")


def test_a_read_key_is_told_that_it_cannot_write(locked, visit):
    locked.upload("ACME", random_walk(5))
    tab = visit(locked)
    tab.expected_statuses = {401, 403}
    enter_key(tab, READ)
    for _ in range(3):
        tab.button("Remove ACME").click()
        with tab.page.expect_response(lambda response: response.status == 403):
            tab.button("Remove").click()
    expect(tab.page.get_by_text("Your key lets you look but not make changes")).to_have_count(1)

    tab.button("Use the full key").click()
    enter_key(tab, FULL)
    tab.button("Remove ACME").click()
    tab.button("Remove").click()
    tab.sees("Nothing is tracked yet")


@pytest.mark.parametrize("kind", ["idle", "locked"])
def test_the_api_reference_runs_a_call(request, visit, kind):
    server = request.getfixturevalue(kind)
    server.upload("LISTED", random_walk(5))
    tab = visit(server, "/docs")
    if kind == "locked":
        tab.button("Authorize").click()
        dialog = tab.page.locator(".modal-ux")
        dialog.get_by_role("textbox").fill(FULL)
        dialog.get_by_role("button", name="Apply credentials").click()
        dialog.get_by_text("Close").click()

    call = tab.page.locator(".opblock-get").filter(has_text="List the watchlist")
    call.get_by_text("List the watchlist").click()
    call.get_by_role("button", name="Try it out").click()
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table")).to_contain_text('"LISTED"')
