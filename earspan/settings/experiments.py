"""How the experiments in `assignments` are analysed."""

from pydantic import Field

from earspan.settings.section import Section


class Experiments(Section):
    arm_order: tuple[str, ...] = Field(
        (), description="Each arm is compared with every earlier one. Others follow, by name."
    )
