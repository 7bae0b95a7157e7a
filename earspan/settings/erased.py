"""The listeners that `earspan erase` has removed."""

import hashlib
from typing import Annotated, Self

from pydantic import Field, model_validator

from earspan.settings.section import Section


class Erased(Section):
    salt: str = Field("", description="Written by earspan erase. Leave it as it is.")
    users: tuple[Annotated[str, Field(pattern="^[0-9a-f]{64}$")], ...] = Field(
        (), description="Salted hashes of the ids that earspan erase keeps out of every input."
    )

    @model_validator(mode="after")
    def _has_salt(self) -> Self:
        if self.users and not self.salt:
            raise ValueError("the salt is missing, so erased users would return; put it back")
        return self

    def hash_of(self, user_id: str) -> str:
        """As the macro is_erased computes it."""
        return hashlib.sha256(f"{self.salt}:{user_id}".encode()).hexdigest()

    def holds(self, user_id: str) -> bool:
        return self.hash_of(user_id) in self.users
