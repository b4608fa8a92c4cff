"""Stands between MQTT clients and a test's broker, and meddles with what they publish."""

import asyncio
from contextlib import suppress

from hub.core.bus.packet_guard import read_packet


class LossyBroker:
    """`meddle(message)` returns the delays after which copies go on: [] drops, [0, 0] repeats."""

    def __init__(self, broker_port):
        self.broker_port = broker_port
        self.meddle = lambda message: [0]
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"mqtt://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader, writer):
        self._tasks.add(asyncio.create_task(self._join(reader, writer)))

    async def _join(self, reader, writer):
        with suppress(OSError):
            from_broker, to_broker = await asyncio.open_connection("127.0.0.1", self.broker_port)
            await asyncio.gather(self._up(reader, to_broker), self._down(from_broker, writer))
        writer.close()

    async def _up(self, reader, writer):
        def forward(packet):
            if not writer.is_closing():
                writer.write(packet.head + packet.body)

        try:
            with suppress(OSError, EOFError):
                while packet := await read_packet(reader, 2**28):
                    for delay in self.meddle(packet.publication()) if packet.kind == 3 else [0]:
                        if delay:
                            asyncio.get_running_loop().call_later(delay, forward, packet)
                        else:
                            forward(packet)
        finally:
            writer.close()

    async def _down(self, reader, writer):
        try:
            with suppress(OSError):
                while (data := await reader.read(2**16)) and not writer.is_closing():
                    writer.write(data)
        finally:
            writer.close()
