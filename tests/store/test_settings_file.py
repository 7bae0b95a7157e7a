"""Only what the user chose is in force in earspan.toml, also in the files of earlier releases."""

import re
import tarfile
import tomllib
from pathlib import Path

import pytest

from earspan.orchestration.erasing import erase_users
from earspan.project import Project
from earspan.settings import FORMAT_VERSION, Settings, described_settings, upgrade
from earspan.settings.measures import Embeddings, Tags
from tests.support import build, change_setting, project_from, quiet

EVENTS = "user_id,item_id\nu,a\nv,b\n"


def text_of(folder):
    return (folder / "earspan.toml").read_text()


def written(folder):
    """The values in force, without the sections that hold none."""
    return {key: value for key, value in tomllib.loads(text_of(folder)).items() if value != {}}


def settings_of(folder):
    return Project.open(folder).settings


def test_init_writes_what_was_chosen_or_recognised(tmp_path):
    chosen = ("tags.top=1000", "outcomes.as_of=2024-02-01", "experiments.allocation.t={a=9,b=1}")
    project_from(tmp_path, *chosen, events=EVENTS, users="user_id,country\nu,FR\n")
    assert written(tmp_path) == {
        "format_version": FORMAT_VERSION,
        "sources": [
            {"format": "plain", "path": f"input/{name}.csv", "input": name}
            for name in ("events", "users")
        ],
        "tags": {"top": 1000},
        "comparisons": {"cut_by": ["country"]},
        "outcomes": {"as_of": "2024-02-01"},
        "experiments": {"allocation": {"t": {"a": 9, "b": 1}}},
        "refresh": {"folders": ["input"], "skip": ["input/events.csv", "input/users.csv"]},
    }


def test_every_default_can_be_uncommented_also_after_exclude_and_erase(tmp_path, cli):
    project_from(tmp_path, events=EVENTS)
    assert cli("exclude", tmp_path, "--user", "u", "--user", "v", "--artist", "Marl")[0] == 0
    erase_users(Project.open(tmp_path), ["u"], quiet)
    before = settings_of(tmp_path)
    assert dict(before.exclude) == {"users": ("v",), "artists": ("Marl",), "items": ()}
    assert before.erased.holds("u")
    assert written(tmp_path)["exclude"].keys() == {"users", "artists"}

    (tmp_path / "earspan.toml").write_text(re.sub(r"(?m)^#(?=\w)", "", text_of(tmp_path)))
    after = settings_of(tmp_path)
    # Not just equal: a float whose default is written 30, not 30.0, would renew the fit.
    assert repr(after) == repr(before)
    unlisted = {"tags": {"style", "generic", "mixed"}}
    assert after.model_dump(exclude_unset=True, exclude={"sources"}) == after.model_dump(
        exclude={"sources": True, **unlisted}
    )


@pytest.fixture(params=["0.1.0", "0.2.0"])
def old(request, tmp_path):
    with tarfile.open(Path(__file__).with_name("stored") / f"{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_the_first_run_leaves_only_the_choices_in_an_old_file(old, cli):
    change_setting(old, "top = 1000", "# Fewer, as in the paper.\ntop = 250  # for now")
    change_setting(old, "window = 5", "window = 5  # try 10")
    change_setting(old, "artists = []", 'artists = [\n  # "Marl [live]",\n]')
    change_setting(old, '"acoustic", ', "")
    (old / "earspan.toml").chmod(0o640)
    text, sources, before = text_of(old), written(old)["sources"], settings_of(old)
    assert cli("sql", old, "FROM dataset")[0] == 0
    assert text_of(old) == text

    build(old, only=["interactions"])
    values = written(old)
    assert values.pop("refresh", {}).keys() <= {"folders", "skip"}
    assert values.get("experiments") in (None, {"allocation": {}})
    assert {key: value for key, value in values.items() if key != "experiments"} == {
        "format_version": FORMAT_VERSION,
        "simulated": True,
        "sources": sources,
        "tags": {"top": 250, "mixed": tomllib.loads(text)["tags"]["mixed"]},
        "embeddings": {"dimensions": 8, "epochs": 60},
        "comparisons": {"cut_by": ["country"]},
    }
    assert settings_of(old) == before
    assert all(comment in text_of(old) for comment in re.findall("#.*", text))
    assert (old / "earspan.toml").stat().st_mode & 0o777 == 0o640


def test_a_corrected_default_reaches_an_old_file_and_a_choice_stays(old, monkeypatch):
    class NewEmbeddings(Embeddings):
        window: int = 9
        dimensions: int = 64

    class NewTags(Tags):
        style: tuple[str, ...] = ("polka",)

    class Corrected(Settings):
        embeddings: NewEmbeddings = NewEmbeddings()
        tags: NewTags = NewTags()

    monkeypatch.setattr("earspan.settings.file.Settings", Corrected)
    monkeypatch.setattr(upgrade, "Settings", Corrected)
    before = settings_of(old)
    assert (before.embeddings.window, before.embeddings.dimensions) == (9, 8)
    assert before.tags.style == ("polka",)
    Project.open(old).upgrade_settings()
    assert settings_of(old) == before

    change_setting(old, "window = 9", "window = 5")
    Project.open(old).upgrade_settings()
    assert settings_of(old).embeddings.window == 5


def test_defaults_that_say_what_the_input_means_never_change(old):
    spelled = Settings.model_validate(tomllib.loads(text_of(old)))
    then, now = ({k: v for k, _, v in described_settings(s)} for s in (spelled, settings_of(old)))
    fixed = ("seed", "timezone", "partitions", "reading.", "exclude.", "erased.", "refresh.by")
    assert [key for key in then if key.startswith(fixed) and then[key] != now[key]] == []


def test_erasures_and_exclusions_in_an_old_file_last(old, cli):
    hashed = f'[erased]\nsalt = "s"\nusers = [\n    "{"0" * 64}",\n]\n\n[streams]'
    text = re.sub(r"(?s)(\[erased\].*)?\[streams\]", hashed, text_of(old))
    (old / "earspan.toml").unlink()
    (old / "kept.toml").write_text(text)
    (old / "earspan.toml").symlink_to("kept.toml")
    assert cli("exclude", old, "--item", "x")[0] == 0
    values = written(old)
    assert values["erased"] == {"salt": "s", "users": ["0" * 64]}
    assert (values["exclude"], values["format_version"]) == ({"items": ["x"]}, FORMAT_VERSION)
    assert "window" not in values["embeddings"]
    assert (old / "earspan.toml").is_symlink()


def test_an_old_file_that_cannot_be_replaced_still_runs(old, monkeypatch):
    def refuse(*_):
        raise OSError("Read-only file system")

    monkeypatch.setattr("earspan.project.replace_text", refuse)
    text = text_of(old)
    assert build(old, only=["interactions"]) == ["interactions"]
    assert text_of(old) == text


BY_HAND = """\
seed = 0
tags = { top = 1000, weighting = "equal" }
embeddings . "window" = 5
[columns.events]
user_id = '''
[streams]
min_seconds = 30
'''"""


@pytest.mark.parametrize(
    ("version", "unchosen"), [("", set()), ("format_version = 1\n", {"seed", "embeddings"})]
)
def test_a_file_written_by_hand(tmp_path, version, unchosen):
    (tmp_path / "earspan.toml").write_bytes((version + BY_HAND).replace("\n", "\r\n").encode())
    Project.open(tmp_path).upgrade_settings()
    values = written(tmp_path)
    assert values.pop("format_version", None) == (FORMAT_VERSION if version else None)
    assert values == {k: v for k, v in tomllib.loads(BY_HAND).items() if k not in unchosen}
