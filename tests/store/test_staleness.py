"""A change marks exactly the tables that it can affect, and only those are rebuilt."""

import json
import re
from dataclasses import replace
from datetime import date
from importlib import metadata

import pytest

from earspan import EarspanError
from earspan.assets.core import asset as declarations
from earspan.assets.core.freshness import mark_tables_behind
from earspan.assets.core.runner import run_asset
from earspan.assets.registry import ASSETS
from tests.support import build, change_setting, contents, opened, rows, value

MACROS = """SELECT function_name, string_agg(macro_definition) FROM duckdb_functions()
    WHERE NOT internal GROUP BY 1"""


def directly_stale(folder):
    """Asset to reason, without those that only wait for a table above them."""
    with opened(folder) as context:
        mark_tables_behind(ASSETS, context)
    built = context.status
    reasons = {own.name: built[own.name].why_behind for own in ASSETS if own.name in built}
    return {name: why for name, why in reasons.items() if why and not why.startswith("Behind")}


def test_an_asset_is_handed_only_the_settings_that_it_declares(service):
    declaring = replace(ASSETS[0], settings=("tags.top", "outcomes"))
    variables = "SELECT getvariable('tags_top'), getvariable('diversity_head_share')"
    with opened(service) as context:
        context.handed_to(replace(declaring, settings=("diversity",)))
        settings = context.handed_to(declaring).settings
        assert context.db.sql(variables).fetchall() == [(1000, None)]
    assert (settings.tags.top, settings.outcomes) == (1000, context.settings.outcomes)
    assert not hasattr(settings, "diversity")
    assert not hasattr(settings.tags, "weighting")


def test_every_setting_that_an_assets_queries_name_is_declared(service, monkeypatch):
    """In Python an undeclared setting is an error, but in SQL it would be NULL."""
    undeclared = set()

    def checked(asset, context, run_id):
        context.db.execute("CALL enable_logging('QueryLog'); CALL truncate_duckdb_logs()")
        outcome = run_asset(asset, context, run_id)
        texts = [text for (text,) in context.db.sql("SELECT message FROM duckdb_logs").fetchall()]
        macros = dict(context.db.sql(MACROS).fetchall())
        for text in texts:  # grows by the macros that it calls
            texts += [macros.pop(name) for name in set(re.findall(r"(\w+)\(", text)) & {*macros}]
        read = {name for text in texts for name in re.findall(r"getvariable\('(\w+)'", text)}
        handed = declarations.declared((*asset.settings, "seed"), context.values)
        known = {key.replace(".", "_"): key for key in context.values}
        undeclared.update((asset.name, known[n]) for n in read & {*known} if known[n] not in handed)
        seen.update(read)
        return outcome

    seen = set()
    monkeypatch.setattr("tests.support.run_asset", checked)
    monkeypatch.setattr(declarations, "code_fingerprint", lambda: "other code")
    build(service, only=[asset.name for asset in ASSETS], refit=True)
    assert {"streams_min_seconds", "tags_top", "seed"} <= seen
    assert undeclared == set()


def test_a_changed_setting_rebuilds_only_the_assets_that_use_it(service):
    change_setting(service, "head_share = 0.2", "head_share = 0.5")
    stale = directly_stale(service)
    assert "exposure" in stale
    assert set(stale.values()) == {"Changed settings: diversity.head_share."}
    with opened(service) as context:
        behind = {name for name, row in context.status.items() if not row.is_current}
    assert stale.keys() <= set(build(service)) <= behind
    assert not behind & {"interactions", "item_embeddings", "user_diversity", "channel_gap"}
    assert value(service, "SELECT bool_and(is_current AND why_behind IS NULL) FROM table_status")


def test_settings_without_effect_and_changed_code_mark_what_they_should(service, monkeypatch):
    assert build(service) == []
    change_setting(service, 'memory_limit = "4GB"', 'memory_limit = "1GB"')
    change_setting(service, 'cluster = ""', 'cluster = "elsewhere"')
    change_setting(service, "enabled = false", "enabled = true")
    change_setting(service, 'by = "hand"', 'by = "sensor"')
    assert directly_stale(service) == {}

    monkeypatch.setattr(declarations, "code_fingerprint", lambda: "other code")
    stale = directly_stale(service)
    assert stale["contexts"] == "Its code changed."
    assert "item_embeddings" not in stale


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
    both = next(s for s in ASSETS if {"item_embeddings", "user_diversity"} <= set(s.reads))
    with pytest.raises(EarspanError, match=r"would mix two embedding spaces.*user_diversity"):
        build(service, only=[both.name])
    assert both.name in build(service, up_to=[both.name])
