"""Organic against programmed listening."""

from dataclasses import replace

from earspan.measures.slices import CHANNELS
from earspan.sql import glossary as g
from earspan.sql.estimates import SEGMENT, SEGMENT_KEY, large_enough, with_interval
from earspan.sql.schema import Column, EveryRow, Table, conserved

MEASURE = g.text("measure", "The measure of breadth.", "gs_score", "herfindahl")

CONTEXTS = Table(
    "contexts",
    "context",
    "How much listening each context has, and the channel that it maps to.",
    (g.CONTEXT, g.CHANNEL, g.EVENTS, g.PLAYS),
    key=("context", "channel"),
    rules=(
        conserved(
            "rows are conserved from interactions",
            "SELECT sum(events) FROM contexts",
            "SELECT count(*) FROM events",
        ),
    ),
    summary={"plays of unknown channel": "sum(if(channel = 'unknown', plays, 0))"},
)


USER_CHANNEL_GAP = Table(
    "user_channel_gap",
    "compared user and measure",
    "Each user's breadth in both channels, over the months in which both have two days.",
    (
        g.USER_ID,
        MEASURE,
        g.count("sample_size", "Streams drawn from each channel, each on another day.", 2),
        g.flag("by_session", "False if the streams have no times, and so each count as a day."),
        *(
            g.number(
                name, f"The measure on pairs of the {name} sample; NULL if none meet."
            ).optional()
            for name in CHANNELS
        ),
        g.share("organic_broader", "1 if the organic sample is broader, 0 if not, 0.5 for a tie."),
        *(
            column
            for name in CHANNELS
            for column in (
                g.number(f"raw_{name}", f"The measure on all {name} streams."),
                g.number(
                    f"{name}_concentration",
                    f"How alike two {name} streams of different days are. High is narrow.",
                ),
                g.number(f"{name}_session_concentration", "The same in one session.").optional(),
            )
        ),
    ),
    key=("user_id", "measure"),
    references={"user_id": "interactions"},
    summary={"median sample size": "median(sample_size)"},
)


def _comparison(first: str, second: str, share: str) -> tuple[Column, ...]:
    estimates = (
        g.number("gap", f"Concentration across days, {second} minus {first}: above 0 is narrower."),
        g.number("breadth_ratio", f"Breadth across days, {second} over {first}.", 0),
        g.number("session_ratio", "The same within sessions, which order alone can move.", 0),
    )
    broader = g.share(
        "share", f"Users for whom {first} is broader on equal samples; ties count half."
    )
    estimate, *ends = with_interval(broader.optional())
    return (
        g.USERS.meaning("Users compared."),
        g.count("users_left_out", "Users who listened in the period, but too little in a slice."),
        replace(estimate, name=share),
        *ends,
        g.share("raw_share", "The share on all streams. Biased towards the larger slice."),
        *(column for estimate in estimates for column in with_interval(estimate.optional())),
        g.count("session_users", "Users with a session of two streams in both slices of a month."),
        *(
            column
            for name in (first, second)
            for column in (
                g.number(
                    f"{name}_mean", f"The measure that {name} tends to across days."
                ).optional(),
                g.number(f"{name}_session_mean", "The same within sessions.").optional(),
                g.share(
                    f"{name}_coverage", "A user's mean share of its streams that are scorable."
                ),
            )
        ),
        g.text(
            "sampling",
            "What pairs of streams are drawn from. Without times, each stream is a day.",
            *("days", "days a week apart", "single streams", "both"),
        ),
        g.text(
            "withheld",
            "What else could explain the gap, so that its estimates are NULL.",
            *("coverage", "timing", "runs", "space"),
        ).optional(),
    )


CHANNEL_GAP = Table(
    "channel_gap",
    "measure",
    "Organic against programmed listening. A share of one half is no gap.",
    (MEASURE, *_comparison(*CHANNELS, share="share_organic_broader")),
    key=("measure",),
    rules=(
        EveryRow(
            "bounds",
            "the share is inside its interval",
            "share_organic_broader BETWEEN share_low AND share_high",
        ),
        conserved(
            "every compared user is counted",
            "SELECT sum(users) FROM channel_gap",
            "SELECT count(*) FROM user_channel_gap",
        ),
    ),
    summary={
        f"organic broader ({measure})": f"min(share_organic_broader) FILTER (measure = '{measure}')"
        for measure in MEASURE.allowed
    },
)

CHANNEL_CONTRASTS = Table(
    "channel_contrasts",
    "segment, measure, pair of slices and period",
    "Two slices of each user's listening, compared as in channel_gap.",
    (
        *SEGMENT,
        MEASURE,
        g.text(
            "level",
            "What is compared. total sets organic listening against organic and programmed "
            "together.",
            *("channel", "kind", "context", "total"),
        ),
        g.text("baseline", "The first slice; against a context, organic leaves that context out."),
        g.text("compared", "The second slice."),
        g.text("grain", "The kind of period.", "all", "year", "month"),
        Column("first_day", "DATE", "The period's first day; NULL for the whole log.").optional(),
        g.flag("complete", "Whether the data cover the period in full.").optional(),
        *_comparison("baseline", "compared", share="share"),
        g.number("median_sample_size", "Streams drawn from each slice, for the median user.", 2),
        g.number(
            "raw_gap", "The measure's mean difference on all streams. Biased as raw_share is."
        ),
    ),
    key=(*SEGMENT_KEY, "measure", "level", "baseline", "compared", "grain", "first_day"),
    rules=(large_enough(),),
)

CHANNEL_JOINT = Table(
    "channel_joint",
    "measure, basis and pair of deciles",
    "The joint distribution of organic and programmed breadth, on deciles of both pooled.",
    (
        MEASURE,
        g.text("basis", "Which scores are binned.", "equal_size", "raw"),
        g.decile("organic_decile", "Breadth of organic listening"),
        g.decile("programmed_decile", "Breadth of programmed listening"),
        g.USERS,
    ),
    key=("measure", "basis", "organic_decile", "programmed_decile"),
    rules=(
        conserved(
            "every compared user is in one cell of each basis",
            "SELECT sum(users) FROM channel_joint",
            "SELECT sum(users * if(gap IS NULL, 1, 2)) FROM channel_gap",
        ),
    ),
)
