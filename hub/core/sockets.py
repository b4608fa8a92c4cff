"""Opening a port to listen on."""

import os
import socket

from hub.core.errors import HubError


def bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=1024)
    except OSError as error:
        raise HubError(
            f"Port {port} is in use or not allowed ({os.strerror(error.errno or 0)}). "
            "Stop what uses it (OpenClaw uses 18789 too), or set gateway.port; "
            "the hub needs that port and the next two."
        ) from error
    # Accepted sockets inherit this; without it each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
