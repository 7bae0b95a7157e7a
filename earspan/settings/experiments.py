"""How the experiments in `assignments` are analysed."""

from pydantic import Field, PositiveFloat

from earspan.settings.section import Section


class Experiments(Section):
    arm_order: tuple[str, ...] = Field(
        (), description="Each arm is compared with every earlier one. Others follow, by name."
    )
    pre_period_days: int = Field(
        28,
        ge=1,
        le=3650,
        description="Days before an experiment that give its segments and reduce its variance.",
    )
    allocation: dict[str, dict[str, PositiveFloat]] = Field(
        {},
        description="Intended sizes of arms, if not equal, such as trial = {old = 9, new = 1}.",
    )
