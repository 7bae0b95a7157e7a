"""How a project keeps up with its files."""

from typing import Literal

from pydantic import Field

from earspan.settings.section import Section


class Refresh(Section):
    by: Literal["hand", "sensor", "schedule"] = Field(
        "hand", description="What starts runs while the UI is up: hand, sensor or schedule."
    )
    schedule: str = Field("0 5 * * *", description="When the schedule runs, as a cron expression.")
    quiet_seconds: float = Field(
        60.0,
        ge=0,
        description="The sensor and the schedule read no file that changed more recently.",
    )
    folders: tuple[str, ...] = Field(
        (), description="New files in these folders are recognised and read, like further sources."
    )
    skip: tuple[str, ...] = Field(
        (), description="Files or globs in those folders that are read only if a source names them."
    )
    missing_files: Literal["stop", "keep", "drop"] = Field(
        "stop",
        description="When a file that was loaded is gone or emptied, and no other has its rows: "
        "stop the run, keep the rows (for rotated logs) or drop them.",
    )
