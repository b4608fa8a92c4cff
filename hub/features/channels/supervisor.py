"""Starts and stops channels as the config says, and reports on them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from hub.core.status import Health
from hub.core.tasks import Tasks
from hub.features.channels.account import Account
from hub.features.channels.channel import Channel, ChannelServices
from hub.features.channels.config import ChannelKeys


@dataclass(frozen=True)
class _Running:
    connection: tuple[object, ...]
    task: asyncio.Task[None]


class Supervisor:
    def __init__(
        self,
        channels: dict[str, Channel],
        shared: ChannelServices,
        tasks: Tasks,
        resume: Callable[[str], None],
    ) -> None:
        """`resume` takes up what is stored for a channel, the first time that it is seen."""
        self._channels = channels
        self._shared = shared
        self._tasks = tasks
        self._resume = resume
        self._running: dict[str, _Running] = {}

    def apply(self) -> None:
        accounts = ChannelKeys.of(self._shared.settings.current).channels.active
        for name in self._running.keys() - accounts.keys():
            self._running[name].task.cancel()
            self._running[name] = _Running((), self._running[name].task)
        for name, account in accounts.items():
            earlier = self._running.get(name)
            if earlier and earlier.connection == account.connection():
                continue
            if name not in self._channels:
                self._channels[name] = Channel(name, self._shared)
                self._resume(name)
            task = self._tasks.spawn(self._connect(name, account, earlier))
            self._running[name] = _Running(account.connection(), task)

    async def _connect(self, name: str, account: Account, earlier: _Running | None) -> None:
        if earlier:
            earlier.task.cancel()
            await asyncio.wait([earlier.task])
        await self._channels[name].keep_connected(account)

    async def close(self) -> None:
        if tasks := [running.task for running in self._running.values()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=5)

    def active(self) -> list[Channel]:
        return [
            self._channels[name]
            for name in ChannelKeys.of(self._shared.settings.current).channels.active
        ]

    def health(self) -> list[Health]:
        return [
            Health(
                one.name,
                not (one.problem or one.backlog.problem),
                (one.backlog.problem or f"connected as {one.identity}")
                if one.online.is_set()
                else one.problem or "connecting",
            )
            for one in self.active()
        ]
