"""From one part's batches of cells to typed rows, each with its outcome."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Reading
from earspan.settings.erased import Erased
from earspan.sources.cell_rules import RULES, new_cursor, results_by_row, run_query
from earspan.sources.distinct import TEXT, Distinct, encoded, map_texts, repeated
from earspan.sources.inputs import INPUTS
from earspan.sources.moments import as_moments, with_days_local
from earspan.sources.names import name_key
from earspan.sources.numbers import with_values
from earspan.sources.reader import Part
from earspan.sources.tables.texts import as_texts, may_hold
from earspan.sql import files
from earspan.store.database import records, set_variables

TIMES_SAMPLED = 100
TWO_ZONES = ("Pacific/Marquesas", "Australia/Eucla")


class Cleaner:
    """For one file: what its early rows show about dates and decimals holds for the later ones.

    Several may work at once, each on one thread at a time.
    """

    def __init__(
        self,
        input_name: str,
        reading: Reading,
        part: Part | None = None,
        erased: Erased | None = None,
    ) -> None:
        self._name, self._input = input_name, INPUTS[input_name]
        self._conventions = reading.model_dump(include={"date_order", "decimal"})
        self._own_rule = bool(part and part.own_stream_rule)
        self._timezone, self._db = reading.timezone, new_cursor(reading.timezone)
        set_variables(self._db, semicolons=bool(part and part.semicolons), **self._conventions)
        self._erases = False
        self._some_times: pa.Table | None = None
        if erased and erased.users and "user_id" in self._input.columns:
            set_variables(self._db, erased_salt=erased.salt, erased_users=list(erased.users))
            self._db.execute(files.macros("erasure"))
            self._erases = True

    def encode(self, batch: pa.Table) -> pa.Table:
        """The same cells in far less memory, for `clean`, which takes them either way."""
        columns = dict(zip(batch.column_names, batch.columns, strict=True))
        for name in self._input.columns.keys() & columns.keys() - {"vector", *self._input.times}:
            columns[name] = encoded(columns[name])
        return pa.table(columns)

    def clean(self, batch: pa.Table) -> pa.Table:
        """Text columns come as dictionaries. The rows keep their order, unless users are erased."""
        if "tag" in batch.column_names:
            batch = batch.append_column("tag_key", map_texts(batch["tag"], name_key))
        cells, count = self._cells(batch), len(batch)
        columns: dict[str, pa.Array] = {}
        faults = []
        for rule in RULES[self._name]:
            results = results_by_row(self._db, rule, cells, count)
            faults += [results.pop("fault")] if "fault" in results else []
            columns |= results
        if self._name == "events":
            columns["own_rule"] = pa.repeat(self._own_rule, count)
            columns["played_at"] = with_days_local(columns["played_at"], self._timezone)
            # A clock time tells plays apart well enough, in far less space.
            has_clock = pc.fill_null(columns["has_clock"], False)
            columns["event_hash"] = pc.if_else(has_clock, None, columns["event_hash"])
            if self._some_times is None and "played_at" in cells:
                times = cells["played_at"].values
                places = np.linspace(0, len(times) - 1, TIMES_SAMPLED, dtype=np.int64)
                self._some_times = times.take(places)
        place = {
            "file": batch["file"].cast(TEXT).combine_chunks(),
            "input": repeated(pa.scalar(self._name), count),
            "position": batch["row_number"].cast(pa.int64()),
        }
        rows = pa.table(place | self._outcomes(batch, faults) | columns)
        # Encoded again, so that no erased id stays in a dictionary.
        return run_query(self._db, "erased", rows).cast(rows.schema) if self._erases else rows

    def empty(self) -> pa.Table:
        schema = pa.schema({"row_number": pa.int64(), "problem": pa.string(), "file": pa.string()})
        return self.clean(schema.empty_table())

    def has_local_times(self) -> bool:
        """Whether another time zone would have given other times."""
        if (sample := self._some_times) is None:
            return False

        def read_in(zone: str) -> pa.ChunkedArray:
            with new_cursor(zone) as db:
                set_variables(db, **self._conventions)
                read = run_query(db, "played_at", sample)["played_at"]
            return with_days_local(read.cast(pa.timestamp("us", "UTC")), zone)

        own, other = map(read_in, TWO_ZONES)
        return 2 * len(own.filter(pc.not_equal(own, other))) > len(own.drop_null())

    def _cells(self, batch: pa.Table) -> dict[str, Distinct]:
        read = {name for rule in RULES[self._name] for name in rule.reads}
        given = [name for name in batch.column_names if name in read]
        given = [name for name in given if batch[name].null_count < len(batch)]
        cells = {
            name: Distinct(pa.table({name: moments}))
            for name in self._input.times
            if name in given and (moments := as_moments(batch[name])) is not None
        }
        texts = [name for name in given if name not in cells]
        self._settle("date_order", batch, [name for name in self._input.times if name in texts])
        numbers = [name for name in self._input.numbers if name in texts]
        if any(may_hold(batch[name], ".", ",") for name in numbers):
            self._settle("decimal", batch, numbers)
        return cells | {
            name: self._vectors(batch[name])
            if name == "vector"
            else Distinct.of(name, encoded(batch[name]))
            for name in texts
        }

    def _vectors(self, column: pa.ChunkedArray) -> Distinct:
        lists = column.combine_chunks()
        cells = Distinct.of("cell", encoded(pa.chunked_array([lists.flatten()])))
        numbers = cells.spread(run_query(self._db, "number", cells.values)["number"])
        return Distinct(pa.table({"vector": with_values(lists, numbers.combine_chunks())}))

    def _outcomes(self, batch: pa.Table, faults: Sequence[pa.Array]) -> dict[str, pa.Array]:
        problem, count = batch["problem"], len(batch)
        found = [c.cast(pa.string()) for c in (problem, *faults) if c.null_count < count]
        outcome, content = repeated(pa.scalar("kept"), count), pa.nulls(count, TEXT)
        if found:
            outcome = pc.coalesce(*found, "kept").cast(TEXT)
            is_bad = pc.and_(problem.is_null(), pc.not_equal(outcome, "kept")).combine_chunks()
            bad_rows = as_texts(batch.filter(is_bad))
            texts = run_query(self._db, "content", bad_rows)[0].combine_chunks()
            content = pc.replace_with_mask(pa.nulls(count, pa.string()), is_bad, texts).cast(TEXT)
        return {"outcome": outcome, "content": content}

    def _settle(self, setting: str, batch: pa.Table, columns: Sequence[str]) -> None:
        """Let the file show which way it is written. If it matters and it does not, ask."""
        if self._conventions[setting] != "auto" or not columns:
            return
        cells = " UNION ALL ".join(
            f"SELECT file, row_number, '{name}' AS name, "
            f"{'unnest(vector)' if name == 'vector' else name}::VARCHAR AS cell "
            "FROM batch WHERE problem IS NULL"
            for name in columns
        )
        self._db.register("batch", batch)
        self._db.execute(
            "CREATE OR REPLACE TEMP VIEW written AS "
            f"SELECT file, name, cell, min(row_number) AS row_number FROM ({cells}) GROUP BY ALL"
        )
        (evidence,) = records(self._db, files.query(f"staging/{setting}_evidence"))
        self._db.unregister("batch")
        example = evidence.pop("example")
        shown = [choice for choice, seen in evidence.items() if seen]
        if len(shown) == 1:
            self._conventions[setting] = shown[0]
            set_variables(self._db, **self._conventions)
        elif example:
            raise EarspanError(
                f"{example['file']}, row {example['row_number']}: {example['cell'][:30]} could "
                f"be read two ways. Set reading.{setting} to {' or '.join(evidence)}."
            )
