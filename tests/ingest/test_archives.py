import gzip
import io
import tarfile
import zipfile

import pytest

from earspan import EarspanError
from earspan.project import Project
from earspan.scaffold import init_project
from earspan.sources import archives, limits
from earspan.sources.paths import without_account_names
from earspan.sources.staging import Staging
from earspan.sources.streams import numbered_lines, read_json
from tests.support import build, inspected, quiet, rows, write_files

EVENTS = b"user_id,item_id,ip\nu,a,203.0.113.9\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def saved(tmp_path, content):
    (tmp_path / "download").write_bytes(content)
    return tmp_path / "download"


def test_nested_archives_are_read_once_and_nothing_unpacked_is_kept(tmp_path, monkeypatch):
    inner = tarred({"logs/events.csv": EVENTS, "logs/events_link.csv": "events.csv"})
    file = saved(tmp_path, zipped({"x [1]/in.tgz": inner, "__MACOSX/events.csv": b"\0"}))
    folder = init_project(tmp_path / "project", [str(file)]).project.root
    build(folder, only=["ingest_ledger"])
    assert rows(folder, "SELECT file, row_count FROM ingest_ledger") == [
        (f"{file}/x [1]/in.tgz/logs/events.csv", 1)
    ]
    assert not any(b"203.0.113.9" in f.read_bytes() for f in folder.rglob("*") if f.is_file())
    monkeypatch.delattr(archives.Unpacker, "unpack")
    assert build(folder, only=["ingest_ledger"]) == []


def test_many_files_become_one_glob(tmp_path):
    members = {f"logs/events_{n}.csv": EVENTS + b"u,%d,x\n" % n for n in range(12)}
    file = saved(tmp_path, zipped(members))
    (source,) = init_project(tmp_path / "project", [str(file)]).project.settings.sources
    assert source.path == f"{file}/logs/**/events_*.csv"
    assert inspected(file)["rows_kept"] == 24


@pytest.mark.parametrize("path", ["logs/*.csv", "logs"])
def test_later_files_are_taken_in_and_unchanged_ones_stay_staged(tmp_path, path):
    write_files(tmp_path / "logs", events_1="user_id,item_id\nu,a\n")
    folder = init_project(tmp_path, [str(tmp_path / path)]).project.root
    Staging(Project.open(folder), quiet).parts(["events"])
    write_files(tmp_path / "logs", events_2="user_id,item_id\nu,b\n")
    messages = []
    assert len(Staging(Project.open(folder), messages.append).parts(["events"])) == 2
    assert [m for m in messages if m.startswith("reading")] == ["reading events_2.csv: 1 rows"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "name", ["../events.csv", "a/../../events.csv", "..\\events.csv", "C:/events.csv"]
)
def test_a_member_cannot_leave_its_folder(tmp_path, pack, name):
    with pytest.raises(EarspanError, match="download has a member that is outside its folder"):
        inspected(saved(tmp_path, pack({name: EVENTS})))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"events.csv": EVENTS})[:-30], "download is damaged, cut short"),
        (gzip.compress(EVENTS * 99)[:-20], "download cannot be read"),
        (
            zipped({"a": zipped({"b": zipped({"c": zipped({"d": EVENTS})})})}),
            "download/a/b/c is nested",
        ),
        (zipped({"events.csv": b"\n" * 2_000_000}), "unpacks to over 200 times"),
        (gzip.compress(EVENTS * 100_000), "unpacks to over 200 times"),
        (zipped({"events.csv": b"who,what\n"}), "download/events.csv has no column"),
    ],
    ids=["cut zip", "cut gzip", "nested", "zip bomb", "gzip bomb", "bad member"],
)
def test_refusals_name_the_users_file(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(limits, "UNPACKED_BYTES_FREE", 100_000)
    with pytest.raises(EarspanError, match=message):
        inspected(saved(tmp_path, content))


def test_limits_on_lines_and_documents(tmp_path, monkeypatch):
    file = saved(tmp_path, b"[" * 200_000)
    with pytest.raises(EarspanError, match="nested far more deeply"):
        read_json(file)
    monkeypatch.setattr(limits, "LINE_BYTES", 1000)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    with pytest.raises(EarspanError, match="Split it"):
        read_json(file)
    with pytest.raises(EarspanError, match="has a row longer than"):
        list(numbered_lines(file))
    with pytest.raises(EarspanError, match="has a row longer than"):
        inspected(saved(tmp_path, EVENTS + b"x" * 5000 + b"\n"))


@pytest.mark.parametrize(
    "name",
    [
        "listenbrainz_{}_1710000000.zip",
        "{}_lb-2021-05-01.json",
        "scrobbles-{}-1710000000.csv",
        "lastfmstats-{}.csv",
    ],
)
def test_account_names_in_file_names_are_masked(name):
    first, second = (without_account_names(f"data/{name.format(who)}") for who in ("jo_x", "al"))
    assert "jo_x" not in first
    assert first != second
