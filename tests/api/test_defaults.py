"""What is refused by default: proxies without a key, mistyped names, and stalled clients."""

import socket
from urllib.request import ProxyHandler, build_opener

import pytest

from app.api import connections, guard
from app.operations.table import OPERATIONS
from app.settings import load_settings
from tests.generated import as_csv, random_walk
from tests.service import problem
from tickcone.errors import BadInput

PROXY_HEADERS = ["Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via"]
PROXY_HEADERS += ["CF-Connecting-IP", "True-Client-IP", "X-Original-URI", "Tailscale-User-Login"]


def sent(server, text):
    connection = socket.create_connection(("127.0.0.1", server.base_url.port), timeout=60)
    connection.sendall(text.encode())
    return connection


def until_closed(connection):
    with connection, connection.makefile("rb") as answer:
        return answer.read()


def test_without_a_key_whatever_comes_through_a_proxy_is_refused(start):
    api = start(worker=False)
    api.upload("ACME", random_walk(5))
    api.read("/tickers")
    for name in PROXY_HEADERS:
        for call in (api.get, api.delete):
            assert "TICKCONE_API_KEY" in problem(call("/tickers/ACME", headers={name: "x"}), 403)
    as_nginx = "DELETE /tickers/ACME HTTP/1.0\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n"
    assert b" 403 " in until_closed(sent(api, as_nginx))
    as_nginx = as_nginx.replace("1.0", "1.1").replace("close", "close\r\nUser-Agent: curl")
    assert b" 403 " in until_closed(sent(api, as_nginx))
    with build_opener(ProxyHandler({})).open(f"{api.url}/tickers") as closing_its_connection:
        assert closing_its_connection.status == 200
    assert api.read("/tickers/ACME")["bars"] == 5


@pytest.mark.parametrize("by_setting", [True, False])
def test_addresses_that_the_server_gives_stay_under_its_sub_path(start, by_setting):
    api = start(worker=False, api_key="full", root_path="/tc/" if by_setting else "")
    api.headers.update({"Authorization": "Bearer full", "X-Forwarded-For": "192.0.2.1"})
    api.headers.update({} if by_setting else {"X-Forwarded-Prefix": "/tc"})
    for passed_on in ("", "/tc"):
        assert api.post(f"{passed_on}/tickers/A/refresh").headers["location"] == "/tc/jobs/1"
        assert api.get(f"{passed_on}/jobs/?limit=1").headers["location"] == "/tc/jobs?limit=1"
        assert api.read(f"{passed_on}/openapi.json")["servers"] == [{"url": "/tc"}]
        assert api.get(f"{passed_on}/static/docs.js").status_code == 200
    assert api.get("/tc").headers["location"] == "/tc/"
    problem(api.get("/tc/tickers", headers={"Authorization": ""}), 401)
    elsewhere = api.get("/jobs/", headers={"X-Forwarded-Prefix": "//elsewhere.example"})
    assert "elsewhere" not in elsewhere.headers["location"]


def test_no_call_passes_over_an_option(start):
    api = start(worker=False)
    for operation in OPERATIONS:
        path = operation.path.format_map(dict.fromkeys(operation.path_parameters, "1"))
        assert "'zzz'" in problem(api.request(operation.method, f"{path}?zzz=1"), 422), path
    file = as_csv(random_walk(5))
    for response, remedy in [
        (api.get("/forecast?day=30"), "mean days?"),
        (api.get("/forecast?Ticker=KO"), "mean tickers?"),
        (api.get("/forecast?days=5&days=30"), "twice"),
        (api.post("/tickers/A/prices?replce=true", content=file), "mean replace?"),
        (api.post("/tickers/A/prices", files={"file": file}, data={"replace": "true"}), "address"),
        (api.post("/backtests", json={"start": "2020-01-01", "horizon": [5]}), "mean horizons?"),
        (api.post("/models?seed=3"), "JSON body"),
        (api.post("/models?tickers=A"), "whole watchlist"),
        (api.post("/models?tickers=A", json={"model": "classic", "tickers": ["B"]}), "differs"),
    ]:
        assert remedy in problem(response, 422)
    assert api.read("/tickers") == {"tickers": []}


def test_a_mistyped_setting_is_refused(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TICKCONE_SERVICE_HOST", "as Kubernetes sets it")
    load_settings()
    (tmp_path / ".env").write_text("TICKCONE_APIKEY=hunter2\n")
    with pytest.raises(BadInput, match=r"mean TICKCONE_API_KEY\?$"):
        load_settings()


def test_half_sent_requests_time_out_and_a_slow_answer_does_not(start, monkeypatch):
    monkeypatch.setattr(connections, "HEADERS_SECONDS", 0.3)
    monkeypatch.setattr(connections, "CHECK_SECONDS", 0.05)
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.3)
    api, host = start(worker=False), "HTTP/1.1\r\nHost: localhost\r\n"
    silent, headers = sent(api, ""), sent(api, f"GET /tickers {host}X-Slow: ")
    second = sent(api, f"GET /tickers {host}\r\nGET /tick")
    body = sent(api, f"POST /prices {host}Content-Length: 99\r\n\r\nDate,")
    assert api.post("/tickers/A/refresh?wait=0.8").status_code == 202
    assert until_closed(silent) == until_closed(headers) == b""
    assert until_closed(second).count(b"HTTP/1.1") == 1
    assert b" 408 " in until_closed(body)
