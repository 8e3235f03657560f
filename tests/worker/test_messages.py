"""Delivery through the real Apprise, to receivers on loopback."""

from datetime import timedelta

import pytest
from pydantic import SecretStr
from sqlalchemy import update

from app.db.tables import messages
from app.providers.notifier import receivers_of
from app.services.context import wall_clock
from app.services.messages import delivery
from app.services.messages.outbox import post, prune_messages
from app.services.news.sending import tell_of_the_night
from app.services.nightly import queue_due_night
from app.worker import telling
from tests.api.test_alerts import BARS, alert
from tests.generated import as_csv
from tests.processes import environment, launch, stopped_at_the_end, tickcone
from tests.service import ok, problem, until
from tests.standins.receivers import SECRET, MailServer, Webhook
from tests.standins.yahoo import Listing
from tests.worker.test_nightly import evening_of
from tickcone.errors import BadInput

MARKUP = "<b>x</b> *y* [z](u) @all"
CROSSING = "KO closed below 60 USD on 2024-06-26, at 59."


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setattr(delivery, "_PAUSE", timedelta(seconds=0.05))
    monkeypatch.setattr(telling, "_DELIVERY_SECONDS", 0.05)
    with Webhook() as webhook:
        yield webhook


def cross(api, **more):
    api.upload("KO", BARS[-9:-3])
    alert(api, ticker="KO", below=60, **more)
    api.upload("KO", BARS[-9:-2])


def write(api, *texts):
    async def post_each(ctx):
        async with ctx.db.write() as tx:
            for text in texts:
                await post(tx, "alert", "A title", text)

    api.call(post_each)


def waiting(api):
    return [one["waiting"] for one in api.read("/messages")["destinations"]]


def test_two_workers_send_once_to_each_through_outages(start, database_url, hook, caplog, capfd):
    mail = MailServer()
    with Webhook() as slow:
        slow.flows.clear()
        notify = f"{slow.address} {mail.address} {hook.address} {hook.address}"
        one, other = (start(database_url, notify=notify, job_lease=1, offline=True) for _ in "12")
        hook.refuses = lambda _: hook.tries < 2
        cross(one)
        until(lambda: hook.received)
        assert hook.tries == 3
        until(lambda: waiting(other) == [1, 1, 0])
        assert "reached" in until(lambda: other.read("/messages")["destinations"][1]["error"])
        with mail:
            until(lambda: mail.received)
            # The lease is kept for as long as the receiver hangs.
            leases = set()
            until(
                lambda: (
                    leases.update(one.sql("SELECT due_at FROM destinations WHERE holder != ''"))
                    or len(leases) > 7
                )
            )
            slow.flows.set()
            until(lambda: waiting(one) == [0, 0, 0])
    assert slow.texts == mail.texts == hook.texts == [CROSSING]
    assert mail.received[0]["subject"] == "KO below 60"
    stored = [one.sql(f"SELECT * FROM {table}") for table in ("destinations", "deliveries", "jobs")]
    seen = f"{stored} {one.read('/messages')} {one.ctx.settings} {caplog.text} {capfd.readouterr()}"
    assert SECRET not in seen
    assert hook.host not in seen


def test_a_worker_that_is_killed_while_it_sends_loses_nothing(start, sqlite_url, hook, tmp_path):
    cross(start(worker=False))
    hook.flows.clear()
    hook.refuses = lambda _: hook.tries < 1
    env = environment(sqlite_url, notify=hook.address, job_lease=1, notify_briefing=False)
    with stopped_at_the_end(launch("worker", env=env, log=tmp_path / "log")) as worker:
        until(lambda: hook.tries)
        worker.kill()
    hook.flows.set()
    api = start(notify=hook.address, notify_briefing=False)
    until(lambda: waiting(api) == [0])
    assert hook.texts == [CROSSING]


def test_a_message_that_is_refused_holds_up_no_other_and_old_ones_go(start, database_url, hook):
    api = start(database_url, notify=hook.address)
    hook.refuses = lambda message: message["message"] == "bad"
    write(api, "bad", "one", "two")
    until(lambda: len(hook.received) == 2)
    assert (hook.texts, waiting(api)) == (["one", "two"], [1])
    until(
        lambda: api.read("/messages")["destinations"][0]["error"] == "It answered with status 503."
    )
    for days, kept in ((8, 3), (31, 1)):
        aged = update(messages).values(created_at=wall_clock() - timedelta(days))
        api.call(lambda ctx, aged=aged: ctx.db.execute(aged))
        api.call(prune_messages)
        assert (waiting(api), len(api.read("/messages")["messages"])) == ([0], kept)
    assert api.sql("SELECT message_id FROM deliveries") == [(3,)]


def test_a_new_address_gets_what_reached_nobody(start, hook):
    api = start(notify=f"{hook.address}/old")
    write(api, "told")
    until(lambda: waiting(api) == [0])
    hook.refuses = lambda _: True
    write(api, "untold")
    api.stop()
    hook.refuses = lambda _: False
    api = start(notify=f"{hook.address}/new {hook.address}/newer")
    until(lambda: waiting(api) == [0, 0])
    assert hook.texts == ["told", "untold", "untold"]


def test_text_stays_text_in_html_markdown_and_chats(start, hook):
    with MailServer() as mail:
        formats = [f"{hook.address}?format={name}" for name in ("text", "html", "markdown")]
        chat = f"mmost://{hook.host}/token"
        api = start(notify=" ".join([*formats, chat, f"{mail.address}&format=html"]))
        cross(api, note=f"{MARKUP}\r\nBcc: else@example.com")
        until(lambda: waiting(api) == [0] * 5)
    texts = " | ".join(hook.texts)
    assert texts.count(MARKUP) == 1
    assert "&lt;b&gt;x&lt;/b&gt;" in texts
    assert r"\<b\>x\</b\> \*y\* \[z\]\(u\)" in texts
    assert "[z]\u200b(u) @\u200ball" in texts
    assert "&lt;b&gt;x" in mail.texts[0]
    assert mail.received[0]["bcc"] is None


@pytest.mark.parametrize(
    "address", [f"nope://{SECRET}@host", SECRET, f"tgram://{SECRET}", "json://"]
)
def test_a_bad_address_is_named_by_its_place(address, caplog):
    with pytest.raises(BadInput, match="Address 2 of TICKCONE_NOTIFY") as refusal:
        receivers_of(SecretStr(f"json://127.0.0.1:1/ {address}"))
    assert SECRET not in f"{refusal.value}{caplog.text}"


def test_each_night_gives_one_message(start, database_url, yahoo, hook):
    def night(day, end):
        yahoo.listings = {"KO": Listing(BARS[-40:end])} if end else {}
        api.now = other.now = evening_of(f"2024-06-{day}")
        api.call(queue_due_night)
        api.settle()
        for server in (api, other, api):
            server.call(tell_of_the_night)
        until(lambda: waiting(api) == [0])
        texts, hook.received = hook.texts, []
        return texts

    api = start(database_url, notify=hook.address)
    other = start(database_url, notify=hook.address, worker=False)
    yahoo.listings["KO"] = Listing(BARS[-40:-5])
    api.result("/tickers/KO/refresh")
    assert night(21, -5) == ["Nothing unusual happened on the last trading day."]
    assert night(22, -5) == []
    (failure,) = night(26, None)
    assert failure.startswith("The nightly run of 2024-06-26 failed. No download worked.")
    (news,) = night(27, -1)
    assert news.startswith("There is news on 1 of 1 ticker.\n• KO fell 5.3% on 2024-06-26")
    assert ok(api.post("/messages/briefing"))["items"] == []
    assert until(lambda: hook.texts) == ["Nothing unusual happened since the last briefing."]


def test_commands_need_no_server(start, sqlite_url, hook, tmp_path):
    up_and_down = f"{hook.address} {MailServer().address}"

    def run(line, notify=up_and_down):
        result = tickcone(*line.split(), env=environment(sqlite_url, notify=notify), cwd=tmp_path)
        assert SECRET not in result.stdout + result.stderr
        return result.returncode, result.stdout + result.stderr

    api = start(worker=False)
    assert "TICKCONE_NOTIFY" in problem(api.post("/messages/test"), 409)
    api.upload("KO", BARS[-9:-3])
    (tmp_path / "KO.csv").write_bytes(as_csv(BARS[-9:-2]))
    assert "KO closes below 60" in run("alert ko --below 60")[1]
    code, said = run("import KO.csv")
    assert (code, hook.texts) == (0, [CROSSING])
    assert "Messages: 1 waiting for destination 2 (E-Mail). It could not be reached" in said
    code, said = run("test-message")
    assert (code, "Sent." in said, len(hook.received)) == (1, True, 2)
    code, said = run("serve --port 0", f"nope://{SECRET}")
    assert (code, "Address 1 of TICKCONE_NOTIFY" in said) == (2, True)
