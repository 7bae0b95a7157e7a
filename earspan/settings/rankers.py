"""Training, evaluating and auditing rankers."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from earspan.settings.section import Section

TradeOff = Annotated[float, Field(ge=0, le=1)] | Literal["tuned"]


class Rankers(Section):
    enabled: bool = Field(
        False, description="Train and evaluate rankers on every run, not only in their own job."
    )
    list_length: int = Field(
        20, ge=2, le=200, description="Songs in a list. The audit reads so many of each given list."
    )
    playlist: str = Field(
        "", description="The playlist_id whose songs are ranked. Empty ranks the catalogue."
    )
    candidates: int = Field(
        20_000, ge=2, description="The catalogue is so many of the most streamed songs."
    )
    repeats: Literal["in_playlist", "always", "never"] = Field(
        "in_playlist", description="When a list may hold songs that the user has already played."
    )
    attribute: str = Field(
        "country", description="The users attribute that the learned ranker sees, if there is one."
    )
    holdout: Literal["time", "latest", "random"] = Field(
        "time",
        description="What is held out: the log's last days, each user's latest streams, or random "
        "songs of each user. It is random if most events have no time.",
    )
    test_share: float = Field(
        0.2, ge=0, le=0.5, description="Share held out for the test. With 0, lists use everything."
    )
    test_from: date | Literal["share"] = Field(
        "share", description="First day of the test, in place of test_share, if held out by time."
    )
    validation_share: float = Field(
        0.15, gt=0, le=0.5, description="Share of the rest held out for learning and tuning."
    )
    accuracy_budget: float = Field(
        0.05, ge=0, le=1, description="Share of NDCG that tuning may give up for diversity."
    )
    specialist_trade_off: TradeOff = Field(
        "tuned", description="The diversity-aware ranker's weight on breadth, from 0 to 1."
    )
    generalist_trade_off: TradeOff = Field("tuned", description="The same for generalists.")
    played_share: float = Field(
        0.1, gt=0, lt=1, description="Share of a user's streams that the audit gives to the list."
    )

    @property
    def lists_repeat(self) -> bool:
        return self.repeats == "always" or (self.repeats == "in_playlist" and bool(self.playlist))
