"""Songs have a language that goes with their style, and the radio favours one or only seems to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.validation import listening
from benchmarks.validation.listening import STYLES
from benchmarks.validation.trial import Probe, Simulated, World
from earspan.answers import attributes

DAYS, CATALOGUE = 181, listening.Catalogue(songs_per_style=30)
# By style. The last is rare: only a few songs of that style have it.
LANGUAGES = np.repeat(["en", "es", "fr", "sv"], [10, 5, 4, 1])
IN_ENGLISH = 10


@dataclass(frozen=True)
class Languages:
    users: int = 400
    radio: float = 0.3
    # Everyone turns to English in the last months, which are also those with the most radio.
    fashion: bool = False
    # Those who like English use more radio.
    self_selected: bool = False
    # Shares of the radio's streams that are swapped for English songs, and that have no label.
    favouring: float = 0
    hidden: float = 0

    def __call__(self, rng: np.random.Generator) -> Simulated:
        heard = listening.streams(rng, listening.session_counts(rng, self.users, 40), 0, DAYS)
        taste, user = listening.tastes(rng, self.users), heard["user"].to_numpy()
        late = (heard["day"].to_numpy() >= 90) & self.fashion
        chance = self.radio * np.where(late, 2.5, 0.5 if self.fashion else 1)
        if self.self_selected:
            chance = chance * 2 * taste[user, :IN_ENGLISH].sum(axis=1)
        radio = rng.random(heard["session"].max() + 1)[heard["session"]] < chance
        style = listening.styles(rng, heard, taste, switch=np.where(radio, 0, 1))
        swapped = rng.random(len(heard)) < 0.5 * late + self.favouring * radio
        song = CATALOGUE.songs(rng, np.where(swapped, style % IN_ENGLISH, style))
        language = LANGUAGES[CATALOGUE.styles].astype(object)
        language[(language == "sv") & (np.arange(len(language)) % 30 < 25)] = "fr"
        # The same songs under ids that the catalogue lacks, and none of them in English.
        unknown = radio & (language[song] != "en") & (rng.random(len(heard)) < self.hidden)
        context = np.where(radio, "radio", "search")
        files = {
            "events": listening.events(heard, song + unknown * 30 * STYLES, context=context),
            "items": pd.DataFrame({"item_id": np.arange(len(language)), "language": language}),
        }
        return Simulated(files, {"en": self.favouring / 2})


def _world(name: str, **dials: float) -> World:
    log, gaps = Languages(**dials), "SELECT gap, gap_low, gap_high FROM attribute_gap WHERE "
    probes = [Probe("en", f"{gaps}value = 'en' AND withheld IS NULL")]
    planted = {"programmed_share": None}
    if log.favouring:
        planted = {"programmed_share, language: en": "higher"}
    else:
        probes.append(Probe("rare", f"{gaps}value = 'sv' AND withheld IS NULL", 0))
    return World(f"Attributes: {name}", log, attributes, planted, probes)


WORLDS = (
    _world("little radio, which keeps a style", radio=0.1),
    _world("a fashion comes as radio grows", fashion=True),
    _world("those who like English use more radio", self_selected=True),
    _world("the radio's other languages lack labels", hidden=0.3),
    _world("the radio favours English", favouring=0.25),
)
