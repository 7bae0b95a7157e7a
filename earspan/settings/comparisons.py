"""Who takes part in a comparison."""

from typing import Annotated

from pydantic import AfterValidator, Field

from earspan.settings.section import Section


def _not_all(attribute: str) -> str:
    if attribute.strip().lower() == "all":
        raise ValueError("all stands for every user; rename that column of the users file")
    return attribute


class Comparisons(Section):
    min_streams: int = Field(
        10,
        ge=2,
        description="Scorable streams a user needs in each slice compared, or in the lookback.",
    )
    min_users: int = Field(5, ge=4, description="Users that a pair of years needs for stability.")
    min_group_size: int = Field(
        20, ge=5, description="A group of fewer users is withheld from the study's summary tables."
    )
    cut_by: tuple[Annotated[str, AfterValidator(_not_all)], ...] = Field(
        (), description="What to cut the study by: listening_mix, or columns of the users file."
    )
