"""Each limit just over and far over, on a server whose memory is capped."""

import io
import socket
import zipfile

import psutil
import pytest

from tests.generated import as_csv, random_walk
from tests.processes import environment, serving
from tests.service import ok, problem
from tickcone import limits

UPLOAD = "/tickers/ACME/prices"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    env = environment(f"sqlite+aiosqlite:///{folder}/t.db") | {"MALLOC_ARENA_MAX": "2"}
    with serving("--no-worker", env=env, log=folder / "log") as client:
        ok(client.post(UPLOAD, content=as_csv(random_walk(100))))
        if hasattr(psutil, "RLIMIT_DATA"):
            psutil.Process(client.process.pid).rlimit(psutil.RLIMIT_DATA, (768 * limits.MIB,) * 2)
        yield client
        assert [(t["ticker"], t["bars"]) for t in ok(client.get("/tickers"))["tickers"]] == [
            ("ACME", 100)
        ]


def status_before_the_body_ends(client, head, chunks=()):
    """Speaks HTTP by hand, since a client library would first send everything."""
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=60) as line:
        line.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode())
        for chunk in chunks:
            line.sendall(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        return int(line.recv(100).split()[1])


@pytest.mark.parametrize("path", [UPLOAD, "/prices", "/tickers", "/backtests"])
@pytest.mark.parametrize("size", [limits.UPLOAD_BYTES + 1, 10**12])
def test_a_declared_size_is_refused_unread(capped, path, size):
    head = f"POST {path} HTTP/1.1\r\nContent-Length: {size}"
    assert status_before_the_body_ends(capped, head) == 413


def test_an_endless_body_is_cut_off(capped):
    head = f"POST {UPLOAD} HTTP/1.1\r\nTransfer-Encoding: chunked"
    assert status_before_the_body_ends(capped, head, [b"x" * limits.MIB] * 64 + [b"x"]) == 413


def test_a_form_one_byte_over(capped):
    problem(capped.post(UPLOAD, files={"file": ("a.csv", b"x" * (limits.UPLOAD_BYTES + 1))}), 413)


@pytest.mark.parametrize("rows", [limits.UPLOAD_ROWS + 1, 5_000_000])
def test_too_many_rows(capped, rows):
    assert "rows" in problem(
        capped.post(UPLOAD, content=b"Date,Close\n" + b"2024-01-02,1\n" * rows), 413
    )


@pytest.mark.parametrize("mebibytes", [257, 1024])
def test_a_workbook_that_unpacks_too_large(capped, mebibytes):
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            for _ in range(mebibytes):
                sheet.write(b" " * limits.MIB)
    problem(capped.post(UPLOAD, content=book.getvalue()), 413)


@pytest.mark.parametrize("count", [limits.SYMBOLS, limits.SYMBOLS + 1, 1_000_000])
def test_too_many_symbols(capped, count):
    """Exactly the limit is too many as well, beside the ticker that is tracked already."""
    symbols = [f"S{number}" for number in range(count)]
    problem(capped.post("/tickers", json={"symbols": symbols}), 413)
    problem(capped.post("/tickers", content="\n".join(symbols)), 413)


@pytest.mark.parametrize("count", [limits.SYMBOLS + 1, 500_000])
def test_too_many_tickers_in_a_price_file(capped, count):
    rows = "".join(f"2024-01-02,S{number},1\n" for number in range(count))
    problem(capped.post("/prices", content="Date,Ticker,Close\n" + rows), 413)


@pytest.mark.parametrize("over", [1, 10**30])
def test_numbers_past_their_limits(capped, over):
    for response in (
        capped.get("/forecast", params={"days": limits.FORECAST_DAYS + over}),
        capped.get("/tickers/ACME/regression", params={"iterations": limits.ITERATIONS + over}),
        capped.get("/pca", params={"components": limits.PCA_VARIABLES + over}),
        capped.post("/models", params={"wait": limits.WAIT_SECONDS + over}),
        capped.post("/simulations", json={"symbol": "A", "days": limits.SIMULATED_DAYS + over}),
    ):
        assert "less than or equal" in problem(response, 422)
