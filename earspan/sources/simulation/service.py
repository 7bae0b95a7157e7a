"""The dials of the simulated service."""

import math

from pydantic import Field

from earspan.settings import Section


class Service(Section):
    """The dials. Every effect can be turned to zero."""

    seed: int = Field(0, ge=0, description="The same seed gives the same service.")
    users: int = Field(500, ge=1, description="Listeners.")
    songs_per_style: int = Field(100, ge=5, description="Songs in each of the twelve styles.")
    playlists: int = Field(4000, ge=0, description="Playlists, each mostly in one style.")
    first_year: int = Field(2023, ge=1971, description="The log starts on its 1 January.")
    years: int = Field(3, ge=1, description="Length of the log.")
    sessions_per_year: float = Field(40, gt=0, description="Of the median listener.")
    session_length: float = Field(8, ge=1, description="Mean streams in a session.")
    generalists: float = Field(0.5, ge=0, le=1, description="Share of listeners with broad taste.")
    one_style: float = Field(
        0.7, ge=0, le=1, description="Chance that a stream keeps to its session's style."
    )
    programmed: float = Field(0.3, ge=0, le=1, description="Share of streams that are programmed.")
    mixed_sessions: float = Field(
        0.2, ge=0, le=1, description="Share of sessions in which the channels alternate."
    )
    narrowing: float = Field(
        0.4,
        ge=0,
        le=1,
        description="The planted gap: chance that programming plays the listener's top style.",
    )
    repeats: float = Field(0.3, ge=0, le=1, description="Chance that a stream is an old favourite.")
    skips: float = Field(0.15, ge=0, le=1, description="Chance that a stream is skipped.")
    editorial_relief: float = Field(
        0, ge=0, le=1, description="Share of that narrowing which editors and charts are spared."
    )
    drift: float = Field(
        0.2, ge=0, le=1, description="Chance that a listener's taste is drawn anew on 1 January."
    )
    exploring: float = Field(
        1.5,
        ge=0,
        description="Fall in the log odds of programmed listening on turning generalist.",
    )
    premium: float = Field(0.55, ge=0, le=1, description="Share of listeners who start on premium.")
    turnover: float = Field(
        0.25,
        ge=0,
        le=1,
        description="Chance that a typical listener changes plan in the log's last quarter.",
    )
    leaving: float = Field(
        0.15, ge=0, le=1, description="Chance that a typical listener is silent in that quarter."
    )
    broad_loyalty: float = Field(
        1.5,
        description="Generalists' lead in the log odds of staying premium, and of listening on.",
    )
    broad_conversion: float = Field(
        1.5, description="Generalists' lead in the log odds of going premium."
    )
    active_loyalty: float = Field(
        0.5, description="Gain in all those log odds per standard deviation of activity."
    )
    active_breadth: float = Field(
        0,
        ge=0,
        le=1,
        description="The confounder: correlation of activity with the leaning to broad taste.",
    )
    experiment: bool = Field(
        False, description="Test three rankers on seven playlists, for a week of the first June."
    )
    top_k: int = Field(20, ge=1, description="There, one of a playlist's top k plays at random.")
    spillover: float = Field(
        0, ge=0, le=1, description="Chance there that an organic stream is a song of one's ranker."
    )
    days: int = Field(0, ge=0, description="A short log of so many days, in place of years.")
    drift_days: int = Field(
        0, ge=0, description="Taste may be drawn anew every so many days, in place of each year."
    )
    mix_spread: float = Field(
        0, ge=0, description="How far listeners differ in the log odds of programmed listening."
    )
    novelty: float = Field(
        0, ge=0, le=1, description="Chance that programming plays any song of the same style."
    )
    sticking: float = Field(
        0, ge=0, le=1, description="Chance that a programmed song is soon played from the library."
    )
    attributes: bool = Field(False, description="Give artists a country and gender; a tenth none.")
    favouring: float = Field(
        0, ge=0, le=1, description="Chance that programming swaps in a like song from the US."
    )

    @property
    def tastes(self) -> int:
        """How many a listener may have in turn."""
        length = self.days or 366 * self.years
        return math.ceil(length / (self.drift_days or (365 if self.days else 366)))
