"""Training, evaluating and auditing rankers."""

from pydantic import Field

from earspan.settings.section import Section


class Rankers(Section):
    enabled: bool = Field(
        False, description="Train and evaluate rankers on every run, not only in their own job."
    )
