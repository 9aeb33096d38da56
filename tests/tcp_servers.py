"""The embedded servers, listening on loopback too and asking for passwords there."""

import socket

from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.services.valkey import Valkey


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class TcpPostgreSQL(PostgreSQL):
    """It logs every statement."""

    def __init__(self, settings):
        super().__init__(settings)
        self.port = free_port()
        self.socket_name = f".s.PGSQL.{self.port}"

    @property
    def url(self):
        return f"postgresql://postgres@/postgres?host={self.socket.parent}&port={self.port}"

    def detach(self, command, folder):
        rules = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self.data / "pg_hba.conf").write_text(rules)
        options = [f"--port={self.port}", "--listen_addresses=127.0.0.1", "--fsync=off"]
        options += ["--log_statement=all", "--log_parameter_max_length=200"]
        super().detach([*command, *options], folder)


class TcpValkey(Valkey):
    def __init__(self, settings, configuration):
        super().__init__(settings)
        self.port, self.configuration = free_port(), configuration

    def detach(self, command, folder):
        (file := folder / "valkey.conf").write_text(self.configuration)
        file.chmod(0o644)
        program, *options = command
        super().detach([program, file, *options, f"--port {self.port}", "--bind 127.0.0.1"], folder)
