"""Making Ctrl-C and SIGTERM stop a command at once, even inside a DuckDB statement."""

import signal
import socket
import threading


def watch() -> list[int]:
    """Returns the signals received so far, since a library may disguise the exception."""
    received: list[int] = []
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def listen() -> None:
        # Python runs `stop` only between statements, but writes to this socket straight away.
        with reader, writer:
            while numbers := reader.recv(16):
                if {signal.SIGINT, signal.SIGTERM} & set(numbers):
                    from ..schema import interrupt

                    interrupt()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    signal.set_wakeup_fd(writer.fileno())
    threading.Thread(target=listen, daemon=True).start()
    return received
