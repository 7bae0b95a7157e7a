"""From one part's batches of text to typed rows, each with its outcome."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from earspan.errors import EarspanError
from earspan.settings import Reading
from earspan.settings.erased import Erased
from earspan.sources.inputs import INPUTS
from earspan.sources.names import name_key
from earspan.sources.reader import Part
from earspan.sources.tables.texts import may_hold
from earspan.sql import files
from earspan.store.database import Connection, new_session, records, set_variables


def map_texts(column: pa.ChunkedArray, function: Callable[[str], str]) -> pa.Array:
    """Calls the function once for each different text."""
    encoded = column.combine_chunks().dictionary_encode()
    return pa.array(map(function, encoded.dictionary.to_pylist()), pa.string()).take(
        encoded.indices
    )


class Cleaner:
    """For one file: what its early rows show about dates and decimals holds for the later ones."""

    def __init__(
        self,
        input_name: str,
        reading: Reading,
        part: Part | None = None,
        erased: Erased | None = None,
    ) -> None:
        self._input = INPUTS[input_name]
        self._conventions = reading.model_dump(include={"date_order", "decimal"})
        self._db: Connection = new_session(reading.timezone)
        self._db.execute(files.macros("names") + files.macros("parsing"))
        set_variables(
            self._db,
            input=input_name,
            semicolons=bool(part and part.semicolons),
            own_rule=bool(part and part.own_stream_rule),
        )
        self._query = f"WITH cleaned AS ({files.query(f'staging/{input_name}')}) " + files.query(
            "staging/outcomes"
        )
        if erased and erased.users and "user_id" in self._input.columns:
            set_variables(self._db, erased_salt=erased.salt, erased_users=list(erased.users))
            self._db.execute(files.macros("erasure"))
            without_erased = files.query("staging/erased")
            self._query = f"WITH outcomes AS MATERIALIZED ({self._query}) FROM ({without_erased})"

    def clean(self, batch: pa.Table) -> pa.Table:
        """The rows come back in any order."""
        given = set(batch.column_names)
        self._db.register("batch", self._with_all_columns(batch))
        self._settle("date_order", [name for name in self._input.times if name in given])
        numbers = [name for name in self._input.numbers if name in given]
        if any(may_hold(batch[name], b".,") for name in numbers):
            self._settle("decimal", numbers)
        set_variables(self._db, **self._conventions)
        return self._db.sql(self._query).to_arrow_table()

    def empty(self) -> pa.Table:
        schema = pa.schema({"row_number": pa.int64(), "problem": pa.string(), "file": pa.string()})
        return self.clean(schema.empty_table())

    def _with_all_columns(self, batch: pa.Table) -> pa.Table:
        for name in self._input.columns.keys() - batch.column_names:
            kind = pa.list_(pa.string()) if name == "vector" else pa.string()
            batch = batch.append_column(name, pa.nulls(len(batch), kind))
        if "tag" in self._input.columns:
            batch = batch.append_column("tag_key", map_texts(batch["tag"], name_key))
        # DuckDB gives each Arrow batch to one thread.
        return pa.Table.from_batches(batch.to_batches(max_chunksize=32_768), batch.schema)

    def _settle(self, setting: str, columns: Sequence[str]) -> None:
        """Let the file show which way it is written. If it matters and it does not, ask."""
        if self._conventions[setting] != "auto" or not columns:
            return
        cells = " UNION ALL ".join(
            f"SELECT file, row_number, '{name}' AS name, "
            f"{'unnest(vector)' if name == 'vector' else name} AS cell "
            "FROM batch WHERE problem IS NULL"
            for name in columns
        )
        self._db.execute(f"CREATE OR REPLACE TEMP VIEW cells AS {cells}")
        (evidence,) = records(self._db, files.query(f"staging/{setting}_evidence"))
        example = evidence.pop("example")
        shown = [choice for choice, seen in evidence.items() if seen]
        if len(shown) == 1:
            self._conventions[setting] = shown[0]
        elif example:
            raise EarspanError(
                f"{example['file']}, row {example['row_number']}: {example['cell'][:30]} could "
                f"be read two ways. Set reading.{setting} to {' or '.join(evidence)}."
            )
