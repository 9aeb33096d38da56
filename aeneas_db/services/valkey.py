"""The embedded Valkey. It saves nothing, as the queue that counts is in PostgreSQL."""

import signal
import socket

from aeneas_db.services.server import Server


class Valkey(Server):
    name = "valkey"
    socket_name = "valkey.sock"
    stop_signal = signal.SIGTERM

    @property
    def url(self) -> str:
        return f"redis+socket://{self.socket}"

    def answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self.socket)) == 0

    def launch(self) -> None:
        self.detach(
            [
                self.install("valkey", ["valkey-server"]) / "valkey-server",
                *("--unixsocket", self.socket),
                *("--port", "0"),
                *("--save", ""),
            ],
            self.socket.parent,
        )
