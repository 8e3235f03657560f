"""Messages name calls and options as the API has them. Here they become an assistant's."""

import re

from app.assistants.declaration import Tool
from app.assistants.tools import tools_for
from app.operations.table import OPERATIONS
from app.operations.wording import with_calls_as
from app.settings import PREFIX

_OPTION = re.compile(r"\b([a-z_]+)=\w")
_UNTRACKED = re.compile(r"(is not tracked\.) Refresh it or import its prices first\.")
_FOR_THE_USER = {
    one.route: f"`tickcone {one.command}`, run by the user," for one in OPERATIONS if one.command
}
_CALLS = {
    may_write: _FOR_THE_USER
    | {one.operation.route: f"`{name}`" for name, one in tools_for(may_write=may_write).items()}
    for may_write in (False, True)
}


def in_tool_terms(text: str, *, may_write: bool) -> str:
    """`GET /alerts` becomes `alerts`, and a call that has no tool becomes the user's command."""
    add = "`add_tickers` adds it" if may_write else "the user can add it with `tickcone add`"
    text = _UNTRACKED.sub(
        rf"\1 `watchlist` lists what is, `search` finds symbols, and {add}.", text
    )
    return with_calls_as(_CALLS[may_write], text)


def about_options(error: str, tool: Tool) -> str:
    """An error's last sentence, if its remedy is a setting, or an option that the tool lacks."""
    if PREFIX in error:
        return " Only the user can change a setting."
    lacking = [name for name in _OPTION.findall(error) if name not in tool.schema["properties"]]
    return f" No tool takes `{lacking[0]}`: the user can, on the command line." if lacking else ""
