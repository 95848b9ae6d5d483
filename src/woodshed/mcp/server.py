"""Serves a toolbox over standard input and output. Its tools are defined in `workspace`."""

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import anyio
from anyio.to_thread import run_sync
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.exceptions import MCPError
from mcp.shared.subscriptions import ToolsListChanged

from woodshed import __version__
from woodshed.core.errors import WoodshedError
from woodshed.core.toolsets import OWN_TOOLS, ToolSpec

if TYPE_CHECKING:
    from woodshed.workspace.toolbox.toolbox import Toolbox

_INSTRUCTIONS = (
    "Woodshed keeps what agents have learned in this project. Call `recall` before a task and "
    "after a failure. When you learn something that will hold in later sessions, propose it with "
    "`skill_notebook_append`. Only your user can approve a change."
)
_WATCH_SECONDS = 3


def serve(toolbox: "Toolbox | Callable[[], Toolbox]") -> None:
    """Until the client closes the input.

    A function is called at the first request after `initialize`, for which clients wait only
    briefly.
    """

    async def run() -> None:
        await _Connection(toolbox if callable(toolbox) else lambda: toolbox).run()

    anyio.run(run)


class _Connection:
    def __init__(self, open_toolbox: "Callable[[], Toolbox]") -> None:
        self._open_toolbox = open_toolbox
        self._opening = threading.Lock()
        self._toolbox: Toolbox | None = None
        self._opened = anyio.Event()
        self._bus = InMemorySubscriptionBus()
        self._session: ServerSession | None = None
        self._listed: list[ToolSpec] | None = None

    async def run(self) -> None:
        server: Server[Any] = Server(
            "woodshed",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        options = server.create_initialization_options(NotificationOptions(tools_changed=True))
        async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
            tasks.start_soon(self._watch)
            await server.run(reading, writing, options)
            tasks.cancel_scope.cancel()

    async def _list(
        self, context: ServerRequestContext[Any], _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        toolbox = await self._meet(context.session)
        self._listed = specs = await run_sync(toolbox.specs)
        return types.ListToolsResult(tools=list(map(_tool, specs)))

    async def _call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        toolbox = await self._meet(context.session)
        reply = await run_sync(toolbox.call, params.name, params.arguments or {})
        content = types.TextContent(type="text", text=reply.text)
        return types.CallToolResult(content=[content], is_error=reply.failed)

    async def _meet(self, session: ServerSession) -> "Toolbox":
        try:
            toolbox = await run_sync(self._open)
        except WoodshedError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        if self._session is None and session.client_params:
            toolbox.meet(session.client_params.client_info.name)
        self._session = session
        self._opened.set()
        return toolbox

    def _open(self) -> "Toolbox":
        with self._opening:
            self._toolbox = self._toolbox or self._open_toolbox()
            return self._toolbox

    async def _watch(self) -> None:
        """A person approves in another terminal, and the agent should not need a restart."""
        await self._opened.wait()
        toolbox = self._open()
        while True:
            try:
                await run_sync(toolbox.catch_up)
                specs = await run_sync(toolbox.specs)
            except WoodshedError as error:
                logging.getLogger(__name__).warning("%s", error)
            else:
                if self._session and self._listed not in (None, specs):
                    self._listed = specs
                    # Older clients are told unasked, and newer ones subscribe.
                    await self._session.send_tool_list_changed()
                    await self._bus.publish(ToolsListChanged())
            await anyio.sleep(_WATCH_SECONDS)


def _tool(spec: ToolSpec) -> types.Tool:
    return types.Tool(
        name=spec.name,
        description=spec.description,
        input_schema=spec.schema,
        # Codex asks before each call of a tool that may destroy. Ours only add to the store.
        annotations=types.ToolAnnotations(
            read_only_hint=spec.read_only,
            destructive_hint=False if spec.name in OWN_TOOLS else None,
            open_world_hint=False,
        ),
    )
