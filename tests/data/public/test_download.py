"""The real download code, against a server on the loopback interface."""

import hashlib
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from effortdb.data import DataError
from effortdb.data.public.download import PublicFile, cache_folder

from support import absent

CONTENT = b"size,effort\n1,2\n"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between attempts
    monkeypatch.delenv("EFFORTDB_DATA", raising=False)


def at(port):
    url = f"http://127.0.0.1:{port}/tiny.csv"
    return PublicFile("tiny.csv", url, hashlib.sha256(CONTENT).hexdigest())


@contextmanager
def serving(*mishaps, context=None):
    """Each of the first requests meets a mishap: a status, or a body that is cut."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mishap = mishaps[len(requests)] if len(requests) < len(mishaps) else None
            requests.append(self.path)
            self.send_response(503 if mishap == 503 else 200 if self.path == "/tiny.csv" else 404)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT[:5] if mishap == "cut" else CONTENT)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield at(server.server_port), requests
        server.shutdown()


@pytest.fixture
def served():
    with serving() as both:
        yield both


@pytest.mark.parametrize(("mishap", "cause"), [(503, "answered 503"), ("cut", "was cut")])
def test_a_mishap_is_tried_again_and_named_if_it_lasts(mishap, cause):
    with serving(*[mishap] * 3) as (file, _), pytest.raises(DataError, match=cause):
        file.fetch()
    with serving(mishap, mishap) as (file, _):
        assert file.fetch().read_bytes() == CONTENT


def test_a_certificate_that_is_not_trusted_is_named(tmp_path):
    if not shutil.which("openssl"):
        absent("openssl")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=tiny -keyout key -out cert"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serving(context=context) as (file, _), pytest.raises(DataError, match="not trusted"):
        replace(file, url=file.url.replace("http", "https")).fetch()


def test_a_file_is_downloaded_once(served):
    file, requests = served
    assert file.fetch() == file.fetch() == cache_folder() / "tiny.csv"
    assert file.fetch().read_bytes() == CONTENT
    assert len(requests) == 1


def test_a_damaged_copy_in_the_cache_is_replaced(served):
    file, _ = served
    file.fetch().write_bytes(b"size")
    assert file.fetch().read_bytes() == CONTENT


def test_a_download_with_the_wrong_checksum_is_not_kept(served):
    with pytest.raises(DataError, match="wrong SHA-256"):
        replace(served[0], sha256="0" * 64).fetch()
    assert not list(cache_folder().iterdir())


def test_a_refusal_gives_the_status(served):
    with pytest.raises(DataError, match="answered 404"):
        replace(served[0], url=served[0].url + "x").fetch()


def test_the_data_folder_comes_first_and_is_verified(served, tmp_path, monkeypatch):
    file, requests = served
    monkeypatch.setenv("EFFORTDB_DATA", str(tmp_path))
    (tmp_path / "tiny.csv").write_bytes(CONTENT)
    assert file.fetch() == tmp_path / "tiny.csv"
    (tmp_path / "tiny.csv").write_bytes(b"edited")
    with pytest.raises(DataError, match="checksum differs"):
        file.fetch()
    assert (tmp_path / "tiny.csv").read_bytes() == b"edited"
    assert not requests


def test_offline_it_says_what_to_get_and_where_to_put_it():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        file = at(closed.getsockname()[1])
        with pytest.raises(DataError, match="no connection") as error:
            file.fetch()
    assert all(
        part in str(error.value) for part in (file.url, str(cache_folder()), "EFFORTDB_DATA")
    )
