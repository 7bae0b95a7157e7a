"""A change marks exactly the tables that it can affect, and only those are rebuilt."""

import json
import shutil
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from importlib import metadata
from typing import Literal, get_args, get_origin

import grimp
import pytest

from earspan import EarspanError
from earspan.assets import recipes, runner, status, watching
from earspan.assets.registry import STEPS
from earspan.assets.step import Build
from earspan.fingerprint import fingerprint, imports_of
from earspan.project import Project
from earspan.settings import Section, Settings
from earspan.sources.staging import Staging
from earspan.sql import files
from earspan.store.database import new_session
from earspan.store.working import expose_settings, open_working_database
from tests.support import build, change_setting, contents, quiet, rows, value

# Through the staged rows, or never tried here.
KEPT = {"sources", "columns", "cluster", "simulated", "timezone", "erased.salt", "erased.users"}
OTHER_TEXT = {"memory_limit": "3GB"}


@contextmanager
def opened(folder, settings=None):
    project = Project.open(folder)
    with open_working_database(replace(project, settings=settings or project.settings)) as db:
        yield Build(db, settings or project.settings, Staging(project, quiet), quiet)


def directly_stale(folder):
    """Step to reason, without those that only wait for a table above them."""
    with opened(folder) as context:
        runner.mark_tables_behind(STEPS, context)
        built = status.read(context.db)
    reasons = {step.name: built[step.name].why_behind for step in STEPS if step.name in built}
    return {name: why for name, why in reasons.items() if why and not why.startswith("Behind")}


def all_changed(section, kept, prefix=""):
    def other(key, field, now):
        if isinstance(now, Section):
            return all_changed(now, kept, f"{key}.")
        if key in kept:
            return now
        if get_origin(field.annotation) is Literal:
            return next(choice for choice in get_args(field.annotation) if choice != now)
        if isinstance(now, bool):
            return not now
        if isinstance(now, int | float):
            return now / 3 if 0 < now < 1 else 3 * now + 11
        if isinstance(now, tuple):
            return now[1:] if now else ((("rock", "pop"),) if key == "tags.aliases" else ("rock",))
        return OTHER_TEXT.get(key, "2024-03-01")

    fields = type(section).model_fields
    return section.model_construct(
        **{name: other(prefix + name, fields[name], now) for name, now in section}
    )


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
@pytest.mark.slow
def test_no_table_changes_with_any_setting_that_its_step_is_not_known_to_use(service):
    """Each step is rebuilt from nothing with all its other settings changed at once."""
    build(service, only=[step.name for step in STEPS])
    settings = Project.open(service).settings
    with opened(service) as context:
        before = status.read(context.db)
    for step in STEPS:
        used = {key for s in (step, *step.may_read) for key in before[s.name].uses.settings}
        shutil.rmtree(service / ".earspan/derived", ignore_errors=True)
        with opened(service, all_changed(settings, KEPT | used)) as context:
            context.db.execute(
                f"UPDATE table_status SET recipe = '' WHERE table_name = '{step.name}'"
            )
            outcome = runner.run_step(step, replace(context, refit=True), "again")
            assert (outcome.rebuilt, outcome.failures) == (True, []), step.name
            for name, digest in context.digests(*(table.name for table in step.tables)).items():
                assert digest == before[name].digest, name


def test_every_variable_of_a_session_is_a_known_setting():
    with new_session() as db:
        expose_settings(db, Settings())
        exposed = {name for (name,) in db.sql("SELECT name FROM duckdb_variables()").fetchall()}
    known = {key.replace(".", "_") for key in watching.setting_values(Settings())}
    without_effect = tuple(key.replace(".", "_") for key in watching.WITHOUT_EFFECT)
    assert {name for name in exposed - known if not name.startswith(without_effect)} == set()


def test_imports_are_found_as_import_linter_finds_them():
    graph = grimp.build_graph("earspan", cache_dir=None)
    for module in graph.modules:
        assert imports_of(module) == graph.find_modules_directly_imported_by(module), module


def test_a_setting_counts_however_a_step_comes_by_it(service):
    with opened(service) as context, watching.watch(context) as (watched, uses):
        assert watched.settings.tags.top == 1000
        assert fingerprint(watched.settings.embeddings) == fingerprint(context.settings.embeddings)
        watched.settings.streams.model_dump(include={"session_gap_minutes"})
        context.db.sql("SELECT seeded('a'), getvariable('outcomes_horizon_days')").fetchall()
        assert watched.settings.database_memory
    assert {key for key in uses.settings if not key.startswith("embeddings.")} == {
        *("tags.top", "streams.session_gap_minutes", "seed", "outcomes.horizon_days")
    }
    assert "embeddings.window" in uses.settings


def test_a_changed_setting_rebuilds_only_the_steps_that_use_it(service):
    build(service)
    change_setting(service, "head_share = 0.2", "head_share = 0.5")
    stale = directly_stale(service)
    assert "exposure" in stale
    assert set(stale.values()) == {"Changed settings: diversity.head_share."}
    with opened(service) as context:
        built = status.read(context.db)
    behind = {name for name, row in built.items() if not row.is_current}
    assert stale.keys() <= set(build(service)) <= behind
    assert not behind & {"interactions", "item_embeddings", "user_diversity", "channel_gap"}
    assert value(service, "SELECT bool_and(is_current AND why_behind IS NULL) FROM table_status")


def test_settings_without_effect_and_changed_code_mark_what_they_should(service, monkeypatch):
    build(service)
    change_setting(service, 'memory_limit = "4GB"', 'memory_limit = "1GB"')
    change_setting(service, 'cluster = ""', 'cluster = "elsewhere"')
    change_setting(service, "enabled = false", "enabled = true")
    change_setting(service, 'by = "hand"', 'by = "sensor"')
    assert directly_stale(service) == {}

    with monkeypatch.context() as patch:
        patch.setitem(files.all_queries(), "contexts", "SELECT 'another query'")
        assert directly_stale(service) == {"contexts": "Its code changed."}
    with monkeypatch.context() as patch:
        patch.setitem(watching.macro_texts(), "long_enough", "another rule")
        assert "interactions" in directly_stale(service)
        assert not directly_stale(service).keys() & {"playlists", "user_diversity"}

    real = recipes.module_fingerprint
    monkeypatch.setattr(recipes, "_python_of", recipes._python_of.__wrapped__)
    monkeypatch.setattr(
        recipes, "module_fingerprint", lambda m: real(m) + "!" * (m == "earspan.measures.rewiring")
    )
    assert directly_stale(service).keys() == {"user_profiles"}


def test_each_table_says_what_made_it(built_service):
    ((day, inputs, read, settings, seed, version, space),) = rows(
        built_service,
        "SELECT last_event_on, inputs, tables_read, settings, seed, version, embedding_space "
        "FROM table_status WHERE table_name = 'user_diversity'",
    )
    digests = dict(rows(built_service, "SELECT table_name, digest FROM table_status"))
    assert (day, seed, version) == (date(2024, 12, 31), 0, metadata.version("earspan"))
    assert {"events", "item_tags", "playlists"} <= set(inputs)
    assert "subscriptions" not in inputs
    assert json.loads(read)["interactions"] == digests["interactions"]
    assert json.loads(settings).items() >= {"tags.top": 1000, "embeddings.epochs": 10}.items()
    assert "outcomes.as_of" not in json.loads(settings)
    assert space == digests["item_embeddings"]


def test_the_status_of_the_first_release_carries_over_with_the_fit(service):
    build(service)
    with opened(service) as context:
        context.db.execute(
            """CREATE OR REPLACE TABLE table_status AS
            SELECT table_name, is_current, row_count, built_at, 'old' AS run_id, digest,
                if(table_name IN ('item_embeddings', 'embedding_space'), recipe, '') AS recipe
            FROM table_status"""
        )
    events = (service / "input/events.csv").read_text().splitlines(keepends=True)
    (service / "input/events.csv").write_text("".join(events[:-50]))
    before = contents(service)
    assert "item_embeddings" not in build(service, up_to=["user_diversity"])
    assert contents(service)["fit"] == before["fit"]
    spaces = "SELECT count(embedding_space), count(DISTINCT embedding_space) FROM table_status"
    assert rows(service, spaces) == [(4, 1)]


def test_no_table_is_built_from_two_embedding_spaces(service):
    change_setting(service, "seed = 0", "seed = 1")
    build(service, up_to=["item_embeddings"])
    both = next(s for s in STEPS if {"item_embeddings", "user_diversity"} <= set(s.reads))
    with pytest.raises(EarspanError, match=r"would mix two embedding spaces.*user_diversity"):
        build(service, only=[both.name])
    assert both.name in build(service, up_to=[both.name])
