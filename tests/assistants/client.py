"""The official client, for tests that are not async themselves."""

import json
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Assistant:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def _result(self, tool, arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert len(json.dumps(result.model_dump(mode="json"))) < 50_000
        return result

    def call(self, tool, /, **arguments):
        result = self._result(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self._result(tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def assistant(server, key=None, mode="auto"):
    """`server` is an address, or the parameters of a command."""

    @asynccontextmanager
    async def connected():
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http:
            is_url = isinstance(server, str)
            way = streamable_http_client(server, http_client=http) if is_url else server
            async with Client(way, mode=mode) as client:
                yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()) as one:
        yield Assistant(portal, one)
