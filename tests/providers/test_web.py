"""Requests through the environment's proxy."""

import asyncio
import os

import pytest

from app.providers.web import PacedClient, open_client
from tickcone.errors import ProviderError


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


async def fetch(url):
    async with open_client() as client:
        return await PacedClient("The agency", client, 0).get(url)


def fetch_through_socks(monkeypatch, replies, url="http://agency.invalid/figures"):
    """The proxy gives `replies` in turn, and connects to nothing."""

    async def proxy(reader, writer):
        for reply in replies:
            await reader.read(1000)
            writer.write(reply)
        writer.close()

    async def main():
        async with await asyncio.start_server(proxy, "127.0.0.1", 0) as server:
            port = server.sockets[0].getsockname()[1]
            monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
            return await fetch(url)

    return asyncio.run(main())


def test_a_socks_proxy_is_used(monkeypatch):
    connected = b"\x05\x00\x00\x01" + bytes(6)
    page = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n42"
    assert fetch_through_socks(monkeypatch, [b"\x05\x00", connected, page]) == b"42"


@pytest.mark.parametrize("replies", [[b""], [b"<html>"], [b"\x05\x00", b"\x05\x05"]])
def test_a_broken_proxy_is_a_provider_out_of_reach(monkeypatch, replies):
    with pytest.raises(ProviderError, match="could not be reached"):
        fetch_through_socks(monkeypatch, replies)


def test_a_mirror_on_this_machine_is_reached_directly(monkeypatch, yahoo):
    assert fetch_through_socks(monkeypatch, [], f"{yahoo.url}/v1/test/getcrumb") == b"crumb"


@pytest.mark.parametrize("address", ["socks4://me:secret@127.0.0.1:1", "http://me:secret@[:x"])
def test_an_unusable_proxy_is_named_without_its_password(monkeypatch, yahoo, address):
    monkeypatch.setenv("ALL_PROXY", address)
    with pytest.raises(ProviderError, match="ALL_PROXY") as caught:
        asyncio.run(fetch(yahoo.url))
    assert "secret" not in str(caught.value)
