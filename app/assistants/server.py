"""The tools behind the official package's server, over HTTP and over standard input and output."""

import asyncio
from typing import Any

import structlog
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import ValidationError
from starlette.types import Receive, Scope, Send

from app.assistants.calls import Access, answer_of
from app.assistants.declaration import Tool
from app.assistants.sizing import as_text
from app.assistants.tools import INSTRUCTIONS, tools_for
from app.assistants.wording import about_options, in_tool_terms
from app.schemas.common import describe_faults
from app.services.callers import Caller, CallerLeft, working_for
from tickcone import __version__
from tickcone.errors import TickconeError
from tickcone.names import unknown_name

log = structlog.get_logger()
_LONGEST_ERROR = 2000


async def answer_over_http(access: Access, scope: Scope, receive: Receive, send: Send) -> None:
    """No session is kept, so any replica can answer, and each request is judged by its own key."""
    manager = StreamableHTTPSessionManager(_server(access), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def serve_over_stdio(access: Access) -> None:
    server = _server(access)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _server(access: Access) -> Server[Any]:
    tools = tools_for(may_write=access.may_write)

    async def list_tools(_context: object, _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in tools.values()])

    async def call_tool(
        _context: object, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if tool := tools.get(call.name):
            caller = Caller()
            try:
                # A cancelled call stops at its next step, as a request does whose client has left.
                return await asyncio.shield(_result(tool, call.arguments or {}, access, caller))
            finally:
                caller.has_left = True
        if call.name in tools_for(may_write=True):
            return _error("This connection only reads. The user can connect with the full key.")
        return _error(unknown_name("tool", call.name, tools))

    return Server(
        "tickcone",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.name.replace("_", " ").capitalize(),
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.reads,
            destructive_hint=tool.operation.method == "DELETE",
            open_world_hint=tool.asks_provider,
        ),
    )


async def _result(
    tool: Tool, arguments: dict[str, Any], access: Access, caller: Caller
) -> types.CallToolResult:
    try:
        with working_for(caller):
            answer = await answer_of(tool, arguments, access)
    except CallerLeft:
        return _error("The call was cancelled.")
    except ValidationError as error:
        return _error(describe_faults(error.errors()))
    except TickconeError as error:
        text = str(error)[:_LONGEST_ERROR]
        return _error(in_tool_terms(text, may_write=access.may_write) + about_options(text, tool))
    except Exception:
        log.exception("Tool crashed", tool=tool.name)
        return _error("A fault of tickcone's, which its log has. Tell the user.")
    content: list[Any] = [types.TextContent(type="text", text=as_text(answer))]
    return types.CallToolResult(content=content, structured_content=answer)


def _error(text: str) -> types.CallToolResult:
    text = text.encode(errors="replace").decode()  # It may quote a lone surrogate.
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=True)
