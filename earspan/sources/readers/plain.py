"""The plain layout: a table for each input, under any of the usual column names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint
from earspan.settings import Settings, Source
from earspan.sources.inputs import INPUTS, LOOKUP
from earspan.sources.names import name_key
from earspan.sources.paths import table_of
from earspan.sources.reader import Batches, Part, from_file
from earspan.sources.repeats import without_repeats
from earspan.sources.tables import repairs
from earspan.sources.tables.attributes import attribute_batches
from earspan.sources.tables.columns import NONE, ColumnMap, match_columns, missing_columns
from earspan.sources.tables.delimited import DelimitedFile
from earspan.sources.tables.opening import TabularFile, open_table
from earspan.sources.tables.plain_files import inputs_of
from earspan.sources.tables.unused_columns import doubt

# Fewer files are read one by one, so that each may write its dates and numbers in its own way.
MANY_FILES = 20
# Small files are read together, about so many bytes at a time.
BUNDLE_BYTES = 16 << 20

ONE_LISTENER = "one listener"

Constants = Mapping[str, str | None]


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    return [_source(file, name) for file, name in inputs_of(files, partial(attempt, settings))]


def attempt(settings: Settings, file: Path, input_name: str) -> Part | None:
    try:
        return as_input(settings, file, input_name)
    except EarspanError:
        return None


def as_input(settings: Settings, file: Path, input_name: str) -> Part:
    return _part(file, _source(file, input_name), settings)


def shape_of(file: Path, source: Source, settings: Settings) -> frozenset[str] | None:
    """Its columns, if it can be read as a file of this source."""
    try:
        part = _part(file, source, settings)
    except EarspanError:
        return None
    return frozenset(map(name_key, [*part.columns.values(), *part.unused]))


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    # Spark writes an empty file for an empty partition.
    filled = {source.input for file, source in files.items() if file.stat().st_size}
    wanted = {f: s for f, s in files.items() if f.stat().st_size or s.input not in filled}
    alike: dict[object, list[Part]] = defaultdict(list)
    for file, source in wanted.items():
        part = _part(file, source, settings)
        how = source.model_copy(update={"path": ""}), part.semicolons
        alike[how, *part.columns.items(), *part.unused].append(part)
    for first, *_ in alike.values():
        _refuse_doubts(first, settings)
    found = (bundle for same in alike.values() for bundle in _bundled(same))
    return [piece for part in found for piece in _with_single_tags(_each_once(part), settings)]


def _refuse_doubts(part: Part, settings: Settings) -> None:
    def first_cells(own: str) -> list[str]:
        with suppress(EarspanError, StopIteration):
            cells = next(_table(part, settings).batches({"cell": own}))["cell"][:100]
            return [cell for cell in cells.to_pylist() if cell]
        return []

    chosen = settings.columns.get(part.source.input or "events", {})
    if found := doubt(part.input, part.columns, chosen, part.unused, first_cells):
        raise EarspanError(f"{table_of(part.file)}: {found}")


def _table(part: Part, settings: Settings) -> TabularFile:
    return _open(part.file, part.source, settings)[0]


def _bundled(alike: list[Part]) -> Iterator[Part]:
    """A bundle ends by a draw on the file's name, so a new or removed file changes only its own."""
    if len(alike) < MANY_FILES or alike[0].input != "events":
        yield from alike
        return
    bundle = []
    for part in alike:
        bundle.append(part)
        luck = int(fingerprint(part.file.parts[-2:])[:8], 16) / 2**32
        if luck * BUNDLE_BYTES < part.file.stat().st_size or part is alike[-1]:
            first, *others = bundle
            needs = tuple(other.file for other in others)
            yield (
                replace(first, batches=partial(_chained, bundle), needs=needs) if others else first
            )
            bundle = []


def _chained(parts: list[Part]) -> Batches:
    return (batch for part in parts for batch in from_file(part.batches(), part.file))


def _each_once(part: Part) -> Part:
    """Ids may start again in each file, so the rest of the row must be the same too."""
    if "event_id" not in part.columns:
        return part
    row = "*COLUMNS('^(event_id|event_type|user_id|item_id|artist|title|played_at)$')"
    known = "trim(event_id) NOT IN ('', '\\N', 'NULL')"
    return replace(part, batches=lambda: without_repeats(part.batches(), row, known, "duplicate"))


def _source(file: Path, input_name: str) -> Source:
    return Source.model_validate({"format": "plain", "path": str(file), "input": input_name})


def _part(file: Path, source: Source, settings: Settings) -> Part:
    table, columns, constants = _open(file, source, settings)
    name = str(source.input)
    if name == "events":
        columns |= repairs.clock_column(table.names, columns.get("played_at"))
    single = {column: own for column, own in columns.items() if isinstance(own, str)}
    read = table.names if name == "users" else single.values()
    if twice := [own for own in read if own and table.names.count(own) > 1]:
        raise EarspanError(f"{file} has two columns named {twice[0]}. Rename or remove one.")
    used = {*single.values(), *columns.get("vector", ()), ""}
    others = [own for own in table.names if own not in used]
    if "attributes" in INPUTS[name].columns and others and {*single.values()} <= {*table.names}:
        # Which of two columns of one name is meant cannot be known.
        taken = [own for own in others if others.count(own) == 1]
        has_countries = name == "users" and "country" in map(str.lower, taken)
        return Part(
            name,
            file,
            source,
            partial(attribute_batches, table, single, taken),
            columns={own: own for own in taken} | single,
            unused=[own for own in others if own not in taken],
            suggests=('comparisons.cut_by=["country"]',) * has_countries,
        )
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
    file: Path, source: Source, settings: Settings
) -> tuple[TabularFile, ColumnMap, Constants]:
    """With the columns that are not in the file, but in its path or its source."""
    if (input_name := source.input) is None:
        raise EarspanError(f"The source {source.path} needs input = one of {', '.join(INPUTS)}.")
    known, chosen = INPUTS[input_name].columns, dict(settings.columns.get(input_name, {}))
    constants = repairs.partition_cells(file)
    if chosen.get("user_id") == NONE:  # the table is one person's
        chosen["user_id"], constants[ONE_LISTENER] = ONE_LISTENER, source.user or "listener1"
    if source.context and input_name == "events":
        chosen["context"] = label = f"always {source.context}"
        constants[label] = source.context
    if unknown := sorted(chosen.keys() - known):
        raise EarspanError(
            f"Unknown key columns.{input_name}.{unknown[0]}. The columns are {', '.join(known)}."
        )

    def matched(names: list[str]) -> ColumnMap:
        return match_columns(input_name, [*names, *constants], chosen)

    def lacking(names: list[str]) -> list[str]:
        return missing_columns(input_name, matched(names), chosen)

    by_place = any(isinstance(own, int) for own in chosen.values())
    is_header = None if by_place else lambda names: not lacking(names)
    table = open_table(file, settings.reading_for(source).encoding, is_header, source.query)
    if missing := lacking(table.names):
        is_personal = input_name == "events" and missing == ["user_id"]
        raise EarspanError(
            f"{table_of(file)} has no column for {' or '.join(missing)}. Set "
            f"columns.{input_name}.{missing[0]} to the name of your column or, if there is no "
            "header row, to its number."
            + (f" If the rows are all one person's, set that to {NONE}." * is_personal),
            private=f"Its first row reads: {', '.join(table.names)[:300]}",
        )
    return table, matched(table.names), constants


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
    if part.input not in ("item_tags", "artist_tags") or separator == "none":
        return [part]
    if separator == "auto":
        return [
            replace(part, batches=lambda: repairs.refusing_tag_lists(part.batches(), part.file))
        ]
    # The ledger counts the file's rows, not the tags in them.
    split = replace(part, batches=lambda: repairs.one_row_per_tag(part.batches(), separator))
    return [replace(part, input=LOOKUP), replace(split, in_ledger=False)]
