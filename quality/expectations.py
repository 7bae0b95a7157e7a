"""Great Expectations judges a table's profile: one expectation per rule."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from earspan.quality.profile import Observation

# A count, and its lowest and highest right value.
Case = tuple[int | None, int | None, int | None]

# Nearly every rule comes to "found 0, expected 0", which need not be judged a thousand times.
_VERDICTS: dict[Case, bool] = {}


def validate(suite_name: str, observations: Sequence[Observation]) -> list[bool]:
    cases = [(seen.value, seen.low, seen.high) for seen in observations]
    if new := [case for case in dict.fromkeys(cases) if case not in _VERDICTS]:
        _VERDICTS.update(zip(new, _judge(suite_name, new), strict=True))
    return [_VERDICTS[case] for case in cases]


def _judge(suite_name: str, cases: Sequence[Case]) -> list[bool]:
    batches = _batch_definition()
    from great_expectations.core.expectation_suite import ExpectationSuite
    from great_expectations.expectations.core.expect_column_max_to_be_between import (
        ExpectColumnMaxToBeBetween,
    )

    columns = {str(case): case for case in cases}
    # Unlike the expectations on values, this one fails on a null: no rule can pass unmeasured.
    expectations = [
        ExpectColumnMaxToBeBetween(column=name, min_value=low, max_value=high)
        for name, (_, low, high) in columns.items()
    ]
    profile = pd.DataFrame([{name: value for name, (value, _, _) in columns.items()}], dtype=float)
    validation = batches.get_batch({"dataframe": profile}).validate(
        ExpectationSuite(suite_name, expectations)
    )
    passed = {
        result.expectation_config.kwargs["column"]: result.success for result in validation.results
    }
    return [bool(passed[name]) for name in columns]


@cache
def _batch_definition() -> Any:
    # Imported here because it takes seconds, and only after its telemetry is switched off.
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    from great_expectations.data_context.data_context.context_factory import get_context
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    context = get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("earspan").add_dataframe_asset("profile")
    return asset.add_batch_definition_whole_dataframe("profile")
