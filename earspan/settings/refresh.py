"""How a project keeps up with its files while the UI runs."""

from pydantic import Field

from earspan.settings.section import Section


class Refresh(Section):
    schedule: str = Field("0 5 * * *", description="When the schedule runs, as a cron expression.")
