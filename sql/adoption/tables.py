"""What sticks: songs that are new to a listener, and whether they go on to choose them."""

from earspan.sql import glossary as g
from earspan.sql.estimates import SEGMENT, SEGMENT_KEY, large_enough, with_interval
from earspan.sql.schema import Column, Table

LISTENING_MIX = Table(
    "user_listening_mix",
    "user with enough early streams",
    "Who chose each user's first four weeks of music; in a short log, a quarter of its length. "
    "With listening_mix in comparisons.cut_by, the study is cut by it, on later sessions only.",
    (
        g.USER_ID,
        g.text(
            "listening_mix",
            "Organic for four fifths or for half of the streams, else the largest programmed kind.",
            *("very_organic", "rather_organic", "algorithmic", "editorial", "programmed"),
        ),
        g.PLAYS.meaning("Streams with a known channel before chosen_until."),
        *(
            g.share(f"{name}_share", f"The {name} share of those.")
            for name in ("organic", "algorithmic", "editorial")
        ),
        Column("chosen_until", "TIMESTAMPTZ", "The end of the listening that the group rests on."),
    ),
    key=("user_id",),
    references={"user_id": "interactions"},
)

ADOPTION = Table(
    "adoption",
    "segment and place where songs were found",
    "How often a song that was new to a user is played by choice, in a later session, within "
    "diversity.adoption_days. A discovery too recent for that is left out.",
    (
        g.text("level", "What source names.", "channel", "kind", "context"),
        g.text("source", "Where the song was first played."),
        *SEGMENT,
        g.count("discoveries", "First plays, from diversity.repeat_days after a user's first.", 1),
        *with_interval(g.share("adopted_share", "The share of them that were adopted."), "adopted"),
        g.USERS.meaning("Users with such a discovery."),
    ),
    key=("level", "source", *SEGMENT_KEY),
    rules=(large_enough(),),
)

DISCOVERY_GAP = Table(
    "discovery_gap",
    "segment and measure",
    "Organic against programmed listening of the same users in the same months: how much of it is "
    "new to them, and how much of that sticks.",
    (
        *SEGMENT,
        g.text(
            "measure",
            "novelty: the share of streams that are a first play. adoption: the share of those "
            "that are adopted, at equal organic listening afterwards.",
            *("novelty", "adoption"),
        ),
        g.USERS.meaning("Users with enough of both channels."),
        g.share("organic_share", "Their mean share in organic listening."),
        g.share("programmed_share", "Their mean share in programmed listening."),
        *with_interval(g.number("gap", "programmed_share less organic_share.")),
    ),
    key=(*SEGMENT_KEY, "measure"),
    rules=(large_enough(),),
)
