"""Files of formats 1 and 2 spell out every default. Such a value counts as not chosen."""

import hashlib
import re
import tomllib
from functools import reduce
from operator import getitem
from typing import Any

from earspan.settings import FORMAT_VERSION, Settings, described_settings
from earspan.settings.text import HEADER, key_of, statements, unchosen_line

# What `init` wrote. These never change. A long list stands as its digest.
_FORMAT_1 = """
    simulated = false; seed = 0; timezone = "UTC"; partitions = "monthly"; memory_limit = "4GB"
    [reading]; encoding = "unicode"; date_order = "auto"; decimal = "auto"; tag_separator = "auto"
    timezone = "project"
    [exclude]; users = []; artists = []; items = []
    [streams]; min_seconds = 30; max_rejected_share = 0.05; session_gap_minutes = 30
    [channels]; organic = ["search", "library", "own_playlist", "artist", "album", "organic"]
    algorithmic = ["radio", "autoplay", "algorithmic_playlist"]
    editorial = ["editorial_playlist", "charts"]; programmed = ["programmed"]
    [tags]; top = 1000; weighting = "strength"; aliases = []; exclude = []; styles_only = false
    style = "b04a2db92bdbef94"; generic = "599eab4c327376f8"; mixed = "e0ffb5f208dc6fec"
    [embeddings]; dimensions = 40; window = 5; min_count = 5; epochs = 0
    [diversity]; sample_size = 100; orders = [0.5, 3.0]; shuffles = 0; head_share = 0.2
    repeat_days = 30
    [comparisons]; min_streams = 10; min_users = 5; min_group_size = 20; cut_by = []
    [outcomes]; as_of = "latest"; lookback_days = 90; horizon_days = 90
    plans_known_until = "last_event"; adjust_for = []; rate_groups = 3
"""
_ADDED_IN_FORMAT_2 = """
    cluster = ""; embeddings.all_cores = false
    [erased]; salt = ""; users = []
    [rankers]; enabled = false; list_length = 20; playlist = ""; candidates = 20000
    repeats = "in_playlist"; attribute = "country"; holdout = "time"; test_share = 0.2
    test_from = "share"; validation_share = 0.15; accuracy_budget = 0.05
    specialist_trade_off = "tuned"; generalist_trade_off = "tuned"; played_share = 0.1
    [experiments]; arm_order = []; pre_period_days = 28
    [refresh]; by = "hand"; schedule = "0 5 * * *"; quiet_seconds = 60; folders = []; skip = []
"""
_SPELLED_OUT = {1: [_FORMAT_1], 2: [_FORMAT_1, _ADDED_IN_FORMAT_2]}


def upgraded(text: str, version: object) -> str:
    """In today's format. A file that states none was written by hand, so all of it is chosen."""
    if not isinstance(version, int) or version not in _SPELLED_OUT:
        return text
    old = _old_defaults(version)
    new = {key: value for key, _, value in described_settings(Settings())}
    lines = [HEADER]
    for table, statement in statements(text):
        key, name = ".".join((*table, *key_of(statement))), statement.partition("=")[0].strip()
        if key == "format_version":
            lines.append(re.sub(r"=\s*[^\s#]+", f"= {FORMAT_VERSION}", statement, count=1))
        elif key in old and _is_default(_value(statement), old[key]):
            # No old default holds a #, so these are the user's comments.
            lines += [f"{comment}\n" for comment in re.findall("#.*", statement)]
            lines.append(unchosen_line(name, new[key]))
        else:
            lines.append(statement)
    return "".join(lines)


def _old_defaults(version: int) -> dict[str, Any]:
    return {
        ".".join((*table, *key)): _value(statement)
        for written in _SPELLED_OUT[version]
        for table, statement in statements(written.replace("; ", "\n"))
        if (key := key_of(statement))
    }


def _value(statement: str) -> Any:
    return reduce(getitem, key_of(statement), tomllib.loads(statement))


def _is_default(value: object, default: object) -> bool:
    return default in (value, hashlib.sha256(repr(value).encode()).hexdigest()[:16])
