"""The process in which Great Expectations runs. `helper.py` starts it and calls these functions."""

import os
import pickle
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import great_expectations as gx
import pyarrow as pa
from great_expectations.data_context.types import base
from great_expectations.expectations import expectation as kinds
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

ROW_BY_ROW = (
    kinds.ColumnMapExpectation,
    kinds.ColumnPairMapExpectation,
    kinds.MulticolumnMapExpectation,
)
Written = dict[str, Any]


def describe(written: list[Written]) -> list[Written]:
    """The severity and kind of each expectation, or the `error` that makes it none."""

    def one(own: Written) -> Written:
        try:
            # A suite would pass over one of an unknown type.
            expectation = ExpectationConfiguration(**own).to_domain_obj()
        except Exception as error:
            return {"error": " ".join(str(error).split())}
        return {
            "severity": expectation.severity.value,
            "by_row": isinstance(expectation, ROW_BY_ROW),
        }

    return [*map(one, written)]


def validate(name: str, written: list[Written], rows: pa.Table) -> list[Written]:
    """Each expectation's `success`. With counts and rows only if it fails, or allows some to."""
    batch = _batch_definition().get_batch({"dataframe": rows.to_pandas()})
    typed = [_with_typed_times(own, rows.schema) for own in written]

    def results(places: list[int], detail: str) -> dict[int, Written]:
        chosen = [{**typed[place], "meta": {"place": place}} for place in places]
        found = batch.validate(gx.ExpectationSuite(name, chosen), result_format=detail).results
        return {
            own.expectation_config.meta["place"]: own.result
            | {"success": bool(own.success), "error": _error(own.exception_info)}
            for own in found
        }

    strict = [place for place, own in enumerate(typed) if own["kwargs"].get("mostly", 1) == 1]
    found = results(strict, "BOOLEAN_ONLY") if strict else {}
    if doubtful := [p for p in range(len(typed)) if not found.get(p, {}).get("success")]:
        found |= results(doubtful, "SUMMARY")
    return [found[place] for place in range(len(typed))]


def _with_typed_times(written: Written, schema: pa.Schema) -> Written:
    """JSON has days and times only as text. One with no zone is in the project's."""
    kwargs = written["kwargs"]
    kind = schema.field(kwargs["column"]).type if kwargs.get("column") in schema.names else None
    if kind is None or not pa.types.is_temporal(kind) or "count" in written["type"]:
        return written

    def typed(value: Any) -> object:
        if isinstance(value, list):
            return [*map(typed, value)]
        with suppress(TypeError, ValueError):  # the library says what is wrong with any other
            if pa.types.is_date(kind):
                return date.fromisoformat(value)
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(kind.tz))
        return value

    values = kwargs.keys() & {"min_value", "max_value", "value_set"}
    return written | {"kwargs": kwargs | {key: typed(kwargs[key]) for key in values}}


def _error(raised: Written) -> str | None:
    """It comes by metric if one of those failed."""
    each = [raised] if "raised_exception" in raised else raised.values()
    return next((own["exception_message"] for own in each if own["raised_exception"]), None)


@cache
def _batch_definition() -> Any:
    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("earspan").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("rows")


def serve() -> None:
    """Until the process that started this one ends, however it does."""
    warnings.simplefilter("ignore")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    _batch_definition()
    functions: dict[str, Callable[..., object]] = {"describe": describe, "validate": validate}
    with suppress(EOFError):
        while True:
            name, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(functions[name](*arguments), answers)
            answers.flush()


if __name__ == "__main__":
    serve()
