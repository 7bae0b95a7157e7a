"""`earspan download`, against a server on loopback. No test knows a publisher's address."""

import random
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import requests
import typer
from filelock import FileLock
from typer.testing import CliRunner

from earspan import EarspanError
from earspan.cli import download as download_command
from earspan.sources.datasets.downloads import Download
from earspan.sources.datasets.fetching import fetch_all
from earspan.sources.paths import files_on_disk
from tests.support import quiet

CONTENT = random.Random(0).randbytes(400_000)


@dataclass
class Publisher:
    """How the server behaves, and the first byte of each answer that it gave."""

    address: str = ""
    content: bytes = CONTENT
    status: int = 200
    headers: dict = field(default_factory=lambda: {"ETag": '"1"'})
    framing: str = "length"
    resumes: bool = True
    heeds_if_range: bool = True
    cuts: bool = False
    starts: list = field(default_factory=list)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        publisher, start = self.server.publisher, 0
        unchanged = self.headers["If-Range"] in publisher.headers.values()
        if self.headers["Range"] and publisher.resumes:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            start = start if unchanged or not publisher.heeds_if_range else 0
        publisher.starts.append(start)
        body, size = publisher.content[start:], len(publisher.content)
        headers = dict(publisher.headers)
        if start:
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        if publisher.framing == "length":
            headers["Content-Length"] = len(body)
        self.send_response(416 if start >= size else 206 if start else publisher.status)
        if publisher.framing == "chunked":
            headers["Transfer-Encoding"] = "chunked"
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        for name, text in headers.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if publisher.cuts else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def publisher(monkeypatch):
    """The whole catalogue is replaced by this server's one set."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.publisher = Publisher(f"http://127.0.0.1:{server.server_port}/plays.zip")
        toy = Download("Toys", "1 MB", "a page", "Be kind.", "Us", (server.publisher.address,))
        monkeypatch.setattr(download_command, "CATALOGUE", {"toy": toy})
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.publisher
        server.shutdown()


def fetch(publisher, folder, progress=quiet):
    (file,) = fetch_all([publisher.address], folder, progress)
    return file.read_bytes()


def interrupt(publisher, folder):
    publisher.cuts = True
    with pytest.raises(EarspanError, match=r"was cut.*Run the same command again"):
        fetch(publisher, folder)
    assert files_on_disk(str(folder), folder) == []
    publisher.cuts = False


def command(*arguments, answer=None):
    app = typer.Typer()
    app.command()(download_command.download)
    return CliRunner().invoke(app, [*map(str, arguments)], input=answer)


def test_a_finished_file_is_not_fetched_again(publisher, tmp_path):
    messages = []
    assert fetch(publisher, tmp_path, messages.append) == fetch(publisher, tmp_path) == CONTENT
    assert publisher.starts == [0]
    assert messages[-1] == "fetching plays.zip: 0.4 of 0.4 MB"


@pytest.mark.parametrize(
    "behaviour",
    [{}, {"headers": {"Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT"}}, {"framing": "chunked"}],
    ids=str,
)
def test_a_cut_download_continues_where_it_stopped(publisher, tmp_path, behaviour):
    vars(publisher).update(behaviour)
    interrupt(publisher, tmp_path)
    assert fetch(publisher, tmp_path) == CONTENT
    assert publisher.starts[-1] > 0


@pytest.mark.parametrize(
    "behaviour", [{"resumes": False}, {"headers": {}}, {"headers": {"ETag": 'W/"1"'}}], ids=str
)
def test_it_starts_again_where_the_server_cannot_resume(publisher, tmp_path, behaviour):
    vars(publisher).update(behaviour)
    interrupt(publisher, tmp_path)
    assert fetch(publisher, tmp_path) == CONTENT
    assert publisher.starts == [0, 0]


@pytest.mark.parametrize(
    ("heeds_if_range", "size"), [(True, 300_000), (False, 210_000), (False, 9)]
)
def test_two_versions_of_a_file_are_never_joined(publisher, tmp_path, heeds_if_range, size):
    interrupt(publisher, tmp_path)
    publisher.content, publisher.headers = bytes(size), {"ETag": '"2"'}
    publisher.heeds_if_range = heeds_if_range
    assert fetch(publisher, tmp_path) == bytes(size)


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        ({"status": 404}, "status 404"),
        ({"headers": {"Content-Type": "text/html"}}, "a web page"),
        ({"framing": "none"}, "how long the file is"),
    ],
)
def test_an_unusable_answer_leaves_no_file(publisher, tmp_path, behaviour, message):
    vars(publisher).update(behaviour, content=b"Sorry")
    with pytest.raises(EarspanError, match=message):
        fetch(publisher, tmp_path)
    assert files_on_disk(str(tmp_path), tmp_path) == []


def test_another_file_of_that_name_is_neither_trusted_nor_replaced(publisher, tmp_path):
    fetch(publisher, tmp_path)
    with pytest.raises(EarspanError, match="in the way"):
        fetch_all([publisher.address.replace("plays", "2018/plays")], tmp_path, quiet)
    (tmp_path / "plays.zip").write_bytes(b"mine")
    with pytest.raises(EarspanError, match="in the way"):
        fetch(publisher, tmp_path)
    assert (tmp_path / "plays.zip").read_bytes() == b"mine"


def test_two_downloads_do_not_share_a_folder(publisher, tmp_path):
    with FileLock(tmp_path / ".download.lock"), pytest.raises(EarspanError, match="Another"):
        fetch(publisher, tmp_path)


@pytest.mark.parametrize(
    ("options", "answer", "fetched"), [([], "y\n", True), ([], "\n", False), (["--yes"], "", True)]
)
def test_the_terms_are_shown_and_must_be_accepted(publisher, tmp_path, options, answer, fetched):
    result = command("toy", tmp_path, *options, answer=answer)
    assert "Be kind." in result.output
    assert (result.exit_code == 0, bool(publisher.starts)) == (fetched, fetched)


def test_an_unknown_name_lists_the_sets(tmp_path):
    error = command("nothing", tmp_path, "--yes").exception
    assert isinstance(error, EarspanError)
    assert "Toys (about 1 MB)" in str(error)


def test_a_certificate_error_is_named_as_one(tmp_path, monkeypatch):
    def untrusted(*_, **__):
        raise requests.exceptions.SSLError("[SSL: CERTIFICATE_VERIFY_FAILED] self-signed")

    monkeypatch.setattr(requests, "get", untrusted)
    with pytest.raises(EarspanError, match=r"certificate .* REQUESTS_CA_BUNDLE"):
        fetch_all(["https://127.0.0.1/plays.zip"], tmp_path, lambda _: None)
