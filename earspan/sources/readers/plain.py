"""The plain layout: a table for each input, under any of the usual column names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.inputs import INPUTS, LOOKUP
from earspan.sources.reader import Batches, Part
from earspan.sources.tables import repairs
from earspan.sources.tables.attributes import attribute_batches
from earspan.sources.tables.columns import ColumnMap, match_columns, missing_columns
from earspan.sources.tables.delimited import DelimitedFile
from earspan.sources.tables.opening import TabularFile, open_table
from earspan.sources.tables.plain_files import inputs_of

# As the value of columns.events.user_id: the table is one person's.
ONE_LISTENER = "none"

Constants = Mapping[str, str | None]


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    def attempt(file: Path, input_name: str) -> Part | None:
        try:
            return _part(file, _source(file, input_name), settings)
        except EarspanError:
            return None

    return [_source(file, name) for file, name in inputs_of(files, attempt).items()]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    # Spark writes an empty file for an empty partition.
    filled = {source.input for file, source in files.items() if file.stat().st_size}
    wanted = {f: s for f, s in files.items() if f.stat().st_size or s.input not in filled}
    found = [_part(file, source, settings) for file, source in wanted.items()]
    return [piece for part in found for piece in _with_single_tags(part, settings)]


def _source(file: Path, input_name: str) -> Source:
    return Source.model_validate({"format": "plain", "path": str(file), "input": input_name})


def _part(file: Path, source: Source, settings: Settings) -> Part:
    if source.input is None:
        raise EarspanError(f"The source {source.path} needs input = one of {', '.join(INPUTS)}.")
    name, chosen = source.input, settings.columns.get(source.input, {})
    constants = repairs.partition_cells(file)
    if chosen.get("user_id") == ONE_LISTENER:
        constants[ONE_LISTENER] = source.user or "listener1"
    table, columns = _open(file, name, settings.reading_for(source).encoding, chosen, constants)
    if name == "events":
        columns |= repairs.clock_column(table.names, columns.get("played_at"))
    single = {column: own for column, own in columns.items() if isinstance(own, str)}
    read = table.names if name == "users" else single.values()
    if twice := [own for own in read if own and table.names.count(own) > 1]:
        raise EarspanError(f"{file} has two columns named {twice[0]}. Rename or remove one.")
    used = {*single.values(), *columns.get("vector", ()), ""}
    others = [own for own in table.names if own not in used]
    if name == "users":
        read_users = partial(attribute_batches, table, single["user_id"], others)
        cut = ('comparisons.cut_by=["country"]',) if "country" in map(str.lower, others) else ()
        return Part(name, file, source, read_users, columns=single, suggests=cut)
    return Part(
        name,
        file,
        source,
        partial(_batches, table, columns, constants),
        columns=single,
        unused=others,
        semicolons=isinstance(table, DelimitedFile) and table.delimiter == ";",
    )


def _open(
    file: Path, input_name: str, encoding: str, chosen: Mapping[str, str], constants: Constants
) -> tuple[TabularFile, ColumnMap]:
    known = INPUTS[input_name].columns
    if unknown := sorted(chosen.keys() - known):
        raise EarspanError(
            f"Unknown key columns.{input_name}.{unknown[0]}. The columns are {', '.join(known)}."
        )

    def matched(names: list[str]) -> ColumnMap:
        return match_columns(input_name, [*names, *constants], chosen)

    def lacking(names: list[str]) -> list[str]:
        return missing_columns(input_name, matched(names), chosen)

    table = open_table(file, encoding, lambda names: not lacking(names))
    if missing := lacking(table.names):
        is_personal = input_name == "events" and missing == ["user_id"]
        raise EarspanError(
            f"{file} has no column for {' or '.join(missing)}. Give it a header row, or name your "
            f"column with the setting columns.{input_name}.{missing[0]}."
            + (f" If the rows are all one person's, set that to {ONE_LISTENER}." * is_personal),
            private=f"Its first row reads: {', '.join(table.names)[:300]}",
        )
    return table, matched(table.names)


def _batches(table: TabularFile, columns: ColumnMap, constants: Constants) -> Batches:
    outside = {
        column: constants[own]
        for column, own in columns.items()
        if isinstance(own, str) and own not in table.names
    }
    inside = {column: own for column, own in columns.items() if column not in outside}
    return repairs.with_clock(repairs.with_constants(table.batches(inside), outside))


def _with_single_tags(part: Part, settings: Settings) -> list[Part]:
    separator = settings.reading_for(part.source).tag_separator
    if part.input != "item_tags" or separator == "none":
        return [part]
    if separator == "auto":
        return [
            replace(part, batches=lambda: repairs.refusing_tag_lists(part.batches(), part.file))
        ]
    # The ledger counts the file's rows, not the tags in them.
    split = replace(part, batches=lambda: repairs.one_row_per_tag(part.batches(), separator))
    return [replace(part, input=LOOKUP), replace(split, in_ledger=False)]
