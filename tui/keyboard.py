"""Keys in the order in which they were typed, however fast they come."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump

# A key rises to the app, whose binding posts a message, whose handler moves the focus.
PASSES = 3
RECHECK = 0.05  # seconds; a widget that is removed never answers


class Keyboard:
    """Gives `app` each key only when it has dealt with the one before.

    Textual sends a key to the focused widget at once, but runs its binding only when it has risen
    to the app. So a letter overtakes the Backspace or the arrow before it, and lands in the wrong
    place. A handler that awaits holds up the keys too, which lets people type ahead of a dialog.
    """

    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self.waiting: asyncio.Queue[Event] = asyncio.Queue()
        self._app, self._deliver = app, deliver

    async def serve(self) -> NoReturn:
        await self._settle()
        while True:
            self._app.call_later(self._deliver, await self.waiting.get())
            await _emptied(self._app)
            await self._settle()
            self.waiting.task_done()

    async def _settle(self) -> None:
        for _ in range(PASSES):
            if self._app.screen_stack:
                for node in (self._app.focused or self._app.screen).ancestors_with_self:
                    await _emptied(node)


async def _emptied(node: MessagePump) -> None:
    """Wait until `node` has handled the messages that it holds now, or has been removed."""
    reached = asyncio.get_running_loop().create_future()
    alive = node.call_later(reached.set_result, None)
    while alive and not reached.done():
        await asyncio.wait([reached], timeout=RECHECK)
        alive = node.is_running
