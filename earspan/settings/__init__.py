"""The contents of `earspan.toml`. Field descriptions become its comments and the docs."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from earspan.settings.comparisons import Comparisons
from earspan.settings.erased import Erased
from earspan.settings.experiments import Experiments
from earspan.settings.listening import Channels, Exclude, Streams
from earspan.settings.measures import Diversity, Embeddings, Tags
from earspan.settings.outcomes import Outcomes
from earspan.settings.rankers import Rankers
from earspan.settings.refresh import Refresh
from earspan.settings.section import Section
from earspan.settings.sources import InputName, Reading, Source, Zone

__all__ = ["FORMAT_VERSION", "Reading", "Section", "Settings", "Source", "described_settings"]

FORMAT_VERSION = 3


def _memory_size(size: str) -> str:
    if not re.fullmatch(r"\d+(\.\d+)? ?[MGT]i?B", size, re.IGNORECASE):
        raise ValueError("not a size; write it like 500MB or 4GB")
    return size


class Settings(Section):
    format_version: int = Field(
        FORMAT_VERSION, ge=1, description="The version of this file's format. Leave it as it is."
    )
    simulated: bool = Field(False, description="Label every result as simulated.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the embeddings and every random draw.")
    timezone: Zone = Field("UTC", description="Days, months and years are cut in this zone.")
    partitions: Literal["monthly", "daily"] = Field(
        "monthly", description="The unit of a backfill: monthly or daily."
    )
    memory_limit: Annotated[str, AfterValidator(_memory_size)] = Field(
        "4GB", description="For a whole run. It sets the threads, and when DuckDB spills to disk."
    )
    cluster: str = Field(
        "", description="The address of a Dask scheduler for the per-user work. Empty is local."
    )
    sources: tuple[Source, ...] = Field(
        (), description="Files, folders or globs. A relative path starts at the project folder."
    )
    columns: dict[InputName, dict[str, str | PositiveInt]] = Field(
        {},
        description='Your own column names in plain files, such as events.user_id = "member". '
        'Use numbers from 1 for files with no header, and "none" for a column that they lack.',
    )
    reading: Reading = Reading()
    exclude: Exclude = Exclude()
    erased: Erased = Erased()
    streams: Streams = Streams()
    channels: Channels = Channels()
    tags: Tags = Tags()
    embeddings: Embeddings = Embeddings()
    diversity: Diversity = Diversity()
    comparisons: Comparisons = Comparisons()
    outcomes: Outcomes = Outcomes()
    rankers: Rankers = Rankers()
    experiments: Experiments = Experiments()
    refresh: Refresh = Refresh()

    @model_validator(mode="after")
    def _one_lender(self) -> Self:
        borrowed = [source for source in self.sources if source.borrow]
        lenders = {s.path if s.format == "project" else s.format for s in borrowed}
        if len(lenders) > 1:
            raise ValueError("borrow from one project or one data set: two would mix up item ids")
        return self

    def reading_for(self, source: Source) -> Reading:
        """The project's reading options under the source's own, with the zone resolved."""
        reading = self.reading.model_copy(update=source.reading.model_dump(exclude_unset=True))
        if reading.timezone == "project":
            return reading.model_copy(update={"timezone": self.timezone})
        return reading


def described_settings(
    section: Section, prefix: str = ""
) -> Iterator[tuple[str, FieldInfo, object]]:
    """Every setting's dotted key, field and value."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield from described_settings(value, f"{prefix}{name}.")
        else:
            yield prefix + name, field, to_jsonable_python(value)
