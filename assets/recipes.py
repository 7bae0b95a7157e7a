"""What makes a table out of date: its code, the settings that it uses, and what it reads."""

import sys
from functools import cache

from earspan.assets import status
from earspan.assets.status import Status
from earspan.assets.step import Build, Step
from earspan.assets.watching import Uses, macro_texts, setting_values
from earspan.fingerprint import fingerprint, module_fingerprint, reading_fingerprint, with_imports
from earspan.settings import Settings
from earspan.sql import files

# Part of every step, though none imports them.
_RUNNING = ("earspan.assets.runner", "earspan.sql.working")
# Their effect is on the values of the settings and on the staged rows, which count by themselves.
_COUNTED_BY_EFFECT = ("earspan.project", "earspan.settings", "earspan.sources.staging")


def version(step: Step, settings: Settings, uses: Uses) -> str:
    """Identifies how a step turns what it reads into its tables."""
    values = settings_used(settings, uses)
    if step.triggers:
        return fingerprint(_shapes(step), values)
    sections = {key.partition(".")[0] for key in values if "." in key}
    return fingerprint(
        _python_of(step.module),
        sorted(module_fingerprint(type(getattr(settings, name)).__module__) for name in sections),
        repr(step.tables),
        {name: files.all_queries().get(name) for name in uses.queries},
        {name: macro_texts().get(name) for name in uses.macros},
        values,
    )


def code_version(step: Step, settings: Settings, uses: Uses) -> str:
    """For Dagster, which knows no staged rows: `version`, and how the step's files are read."""
    reading = (reading_fingerprint(), settings.sources, settings.columns, settings.reading)
    return fingerprint(version(step, settings, uses), reading if step.inputs else None)


def settings_used(settings: Settings, uses: Uses) -> dict[str, object]:
    values = setting_values(settings)
    # Every comment says whether data are simulated, and the session cuts days in the zone.
    return {key: values.get(key) for key in ("simulated", "timezone", *uses.settings)}


class Recipes:
    """The built tables as they stand at one moment, beside today's code, settings and files."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self.built = status.read(build.db)

    def of(self, step: Step, uses: Uses) -> str:
        build = self._build
        if step.triggers:
            return fingerprint(_shapes(step), build.settings.simulated, step.triggers(build))
        return fingerprint(
            version(step, build.settings, uses),
            build.staging.parts(step.inputs),
            self.tables_read_by(step),
        )

    def tables_read_by(self, step: Step) -> dict[str, str]:
        """With their digests."""
        optional = [table.name for other in step.may_read for table in other.tables]
        names = [*step.reads, *(optional if self.sees_optional(step) else ())]
        return {name: self.built[name].digest for name in sorted(names) if name in self.built}

    def sees_optional(self, step: Step) -> bool:
        return all(map(self.still_holds, step.may_read))

    def still_holds(self, step: Step) -> bool:
        """Whether running the step on the tables as they are would change nothing."""
        rows = [self.built[table.name] for table in step.tables if table.name in self.built]
        if len(rows) < len(step.tables) or not self.built.keys() >= {*step.reads}:
            return False
        return {row.recipe for row in rows} == {self.of(step, rows[0].uses)}

    def what_changed(self, step: Step, row: Status) -> str:
        """In words, for a step that does not hold."""
        now, then = settings_used(self._build.settings, row.uses), row.settings or {}
        if keys := [key for key, value in now.items() if then.get(key, value) != value]:
            return f"Changed settings: {', '.join(keys)}."
        read = self.tables_read_by(step)
        if row.tables_read is not None and (changed := read.items() ^ row.tables_read.items()):
            return f"Changed tables: {', '.join(sorted({name for name, _ in changed}))}."
        if row.recipe is None:
            return "Some partitions are not loaded from today's files."
        return f"Its {'files or its ' if step.inputs else ''}code changed."


def _shapes(step: Step) -> object:
    return [[(column.name, column.type) for column in table.columns] for table in step.tables]


@cache
def _python_of(module: str) -> str:
    modules = with_imports({module, "earspan.quality.gate"}, not_through=_COUNTED_BY_EFFECT)
    return fingerprint(
        {name: module_fingerprint(name) for name in (*modules, *_RUNNING)},
        {name: _texts_in(name) for name in modules if name.startswith("earspan.assets.")},
    )


def _texts_in(module: str) -> list[object]:
    """A module may load queries, or list a folder of them, as it is imported."""
    constants = (value for name, value in vars(sys.modules[module]).items() if name.isupper())
    return [
        value
        for value in constants
        if isinstance(value, str | list | tuple) and all(isinstance(text, str) for text in value)
    ]
