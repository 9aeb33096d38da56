import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aeneas_db.errors import AeneasError
from aeneas_db.sources import public_sets
from aeneas_db.sources.downloads import download
from sources.samples import Read

BODY = b'[{"id": 1, "text": "iovi", "ids_alt": {}}]'.ljust(600_000)


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(404 if "missing" in self.path else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(BODY[:10] if "missing" in self.path or "cut" in self.path else BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests = 0
        server.url = f"http://editor:secret@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_set_is_fetched_once_with_progress_and_can_be_read(server, tmp_path):
    calls = []
    url = f"{server.url}/files/led.json/content"
    path = public_sets.download("led", tmp_path, url=url, progress=lambda *call: calls.append(call))
    assert (path.name, Read(path).record.source) == ("led.json", "led")
    assert calls[0] < calls[-1] == (len(BODY), len(BODY))
    assert download(url, tmp_path, known_hash=f"md5:{hashlib.md5(BODY).hexdigest()}") == path
    assert server.requests == 1


@pytest.mark.parametrize(
    ("name", "known_hash", "cause"),
    [("missing", None, "404"), ("cut", None, "broke off"), ("whole", "md5:00", "checksum")],
)
def test_a_failure_names_its_cause_and_leaves_no_file(server, tmp_path, name, known_hash, cause):
    with pytest.raises(AeneasError, match=cause) as failure:
        download(f"{server.url}/{name}", tmp_path, known_hash=known_hash)
    assert "secret" not in str(failure.value)
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_server_that_has_stopped(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(AeneasError, match="cannot be reached"):
        download(f"{server.url}/led.json", tmp_path)


def test_an_unknown_set_or_scheme(tmp_path):
    with pytest.raises(AeneasError, match="the sets are edh, edr, led"):
        public_sets.download("cil", tmp_path)
    with pytest.raises(AeneasError, match="not an http"):
        download("led.json", tmp_path)
