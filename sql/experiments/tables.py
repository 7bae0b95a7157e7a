"""Randomised experiments: who was in which arm, and what difference it made."""

from dataclasses import replace

from earspan.sql import glossary as g
from earspan.sql.estimates import large_enough, with_interval
from earspan.sql.files import query
from earspan.sql.ingest.tables import FEW_REJECTS
from earspan.sql.schema import Column, Table, Within, conserved, to_mend

# Strict, since a mismatch throws doubt on everything, and real ones give far smaller values.
MISMATCH_BELOW = 0.001

EXPERIMENT = g.text("experiment", "The experiment's name.")
ARM = g.text("arm", "The arm that the user was assigned to.")
SEGMENTS = ("generalists", "specialists")
METRIC = g.text(
    "metric",
    "streams, skips and listened are per assigned user; the others per user who has one.",
    *("streams", "skips", "listened", "skip_rate", "diversity", "tag_diversity"),
)
_PAIR = (
    EXPERIMENT,
    g.text("treatment", "The later arm in experiments.arm_order."),
    g.text("control", "The earlier arm."),
)
_PAIR_KEY = tuple(column.name for column in _PAIR)


ASSIGNMENTS = Table(
    "assignments",
    "experiment and assigned user",
    "Who was in which arm, and when.",
    (
        EXPERIMENT,
        g.USER_ID,
        ARM,
        Column("started_at", "TIMESTAMPTZ", "When the user entered."),
        Column("ended_at", "TIMESTAMPTZ", "The end, excluded; NULL if there is none.").optional(),
        g.FILE,
        g.count("position", "The number of the user's first row in that file."),
    ),
    key=("experiment", "user_id", "arm"),
    rules=(
        FEW_REJECTS,
        to_mend(
            "arms",
            "no user is in two arms of an experiment",
            "FROM assignments WHERE NOT listed(user_id, getvariable('exclude_users')) "
            "QUALIFY count(*) OVER (PARTITION BY experiment, user_id) > 1 "
            "ORDER BY experiment, user_id, file, position",
            "Keep one arm for each user, or leave them out with earspan exclude",
        ),
        to_mend(
            "arms",
            "every assignment ends after it starts",
            "FROM staged_assignments WHERE ended_at <= started_at ORDER BY file, position",
            "The end is excluded, so one day runs to the next date. Mend",
        ),
        to_mend(
            "arms",
            "no experiment or arm is spelled in two ways",
            query("experiments/near_arm_names"),
            "Only case, spacing or a full stop differs in",
        ),
        Within(
            "arms",
            "the arms and experiments named in the settings exist",
            query("experiments/named_arms"),
            warning="The settings name an arm or experiment that the file lacks, so arms may be "
            "compared the wrong way round.",
        ),
    ),
    summary={"experiments": "count(DISTINCT experiment)", "users": "count(DISTINCT user_id)"},
)

EXPERIMENTS = Table(
    "experiments",
    "experiment",
    "When each experiment ran, and whether its results can be trusted.",
    (
        EXPERIMENT,
        Column("first_day", "DATE", "The day on which its first user entered."),
        Column("last_day", "DATE", "Its last day, included; NULL if it has no end.").optional(),
        g.count("days_logged", "Those of its days on which the log has an event."),
        g.flag("complete", "Whether that is all of them."),
        g.USERS.meaning("Assigned users, without the excluded and those outside the log."),
        g.count("users_outside_log", "Users whose whole time in it is before or after the log."),
        Column("arms", "VARCHAR[]", "In the order of comparison."),
        Column("arm_users", "BIGINT[]", "The users of each."),
        g.share(
            "sample_ratio_p", "The chance of arms this far from their intended sizes."
        ).optional(),
        g.text("no_segments", "Why there are no generalists and specialists.").optional(),
        g.text("caveat", "What to know before using its results, or why it has none.").optional(),
    ),
    key=("experiment",),
    rules=(
        Within(
            "sample_ratio",
            "the arms have their intended sizes",
            "SELECT count(*), 0, 0, 'See experiments.caveat. If the arms were not meant to be "
            "equal, set experiments.allocation.' "
            f"FROM experiments WHERE sample_ratio_p < {MISMATCH_BELOW}",
            warning="An experiment's arms are not of the intended sizes, so the answers on those "
            "arms are withheld.",
        ),
    ),
)

_MEASURED = (
    g.count("streams", "Counted streams."),
    g.count("skips", "NULL if the source does not tell.").optional(),
    g.share("skip_rate", "Skips over all plays, short ones too.").optional(),
    g.number(
        "diversity", "1 minus the mean cosine between streams of different days.", 0, 2
    ).optional(),
    g.share(
        "tag_diversity", "The chance that streams of different days lead to different tags."
    ).optional(),
)

EXPERIMENT_USERS = Table(
    "experiment_users",
    "experiment and analysed user",
    "Each user's listening in the experiment and in the days before it.",
    (
        EXPERIMENT,
        g.USER_ID,
        ARM,
        g.text("segment", "NULL with too few streams before the experiment.", *SEGMENTS).optional(),
        g.number("entered", "Days from the experiment's first midnight to the user's entry.", 0),
        g.number("days", "The user's time in the experiment, within the log's span.", 0),
        g.EVENTS,
        g.count("sessions", "Sessions with a counted stream."),
        g.count("active_days", "Days with one."),
        g.count("embedded_streams", "Counted streams that have a vector."),
        g.count("tagged_streams", "Counted streams that have a kept tag."),
        *_MEASURED,
        *(
            Column(f"pre_{c.name}", c.type, f"The {c.name} of the days before.", c.nullable)
            for c in _MEASURED
        ),
    ),
    key=("experiment", "user_id"),
    rules=(
        conserved(
            "every assigned user is analysed, excluded or outside the log",
            "SELECT count(*) + (SELECT sum(users_outside_log) FROM experiments) "
            "FROM experiment_users",
            "SELECT count(*) FROM assignments "
            "WHERE NOT listed(user_id, getvariable('exclude_users'))",
        ),
    ),
)


def _estimate(name: str, description: str, low: float | None = None) -> tuple[Column, ...]:
    return with_interval(g.number(name, description, low).optional())


EXPERIMENT_EFFECTS = Table(
    "experiment_effects",
    "experiment, pair of arms, segment and metric",
    "What the treatment changed. Intervals treat users as independent, and hold one by one.",
    (
        *_PAIR,
        g.text("segment", "By breadth before the experiment.", "all", *SEGMENTS),
        METRIC,
        *_estimate(
            "lift",
            "treatment_mean / control_mean - 1. NULL if that mean is 0, or if it is withheld.",
            -1,
        ),
        *_estimate("adjusted_lift", "The lift, less what the days before predict.", -1),
        g.number(
            "variance_reduction",
            "The share of the difference's variance that this removes.",
            high=1,
        ).optional(),
        *_estimate("difference", "treatment_mean - control_mean."),
        g.number(
            "treatment_mean",
            "The metric's mean in the treatment; for tag_diversity, as effective tags.",
            0,
        ),
        g.number("control_mean", "Its mean in the control.", 0),
        g.count("treatment_users", "Users in the treatment's mean."),
        g.count("control_users", "Users in the control's mean."),
        *(
            g.share(
                f"{arm}_coverage", f"For diversity: the {arm}'s mean share of scorable streams."
            ).optional()
            for arm in ("treatment", "control")
        ),
        g.text(
            "withheld",
            "For diversity: what else could explain the difference, whose estimates are NULL.",
            *("coverage", "timing", "selection"),
        ).optional(),
    ),
    key=(*_PAIR_KEY, "segment", "metric"),
    references={"experiment": "experiments"},
    rules=(large_enough("least(treatment_users, control_users)"),),
)

EXPERIMENT_SEGMENT_GAPS = Table(
    "experiment_segment_gaps",
    "experiment, pair of arms and metric",
    "Whether specialists and generalists respond differently.",
    (
        *_PAIR,
        METRIC,
        *with_interval(g.number("gap", "The specialists' lift minus the generalists'.")),
        g.flag("segments_differ", "Whether that interval leaves out 0.").optional(),
        *_estimate("adjusted_gap", "The same difference of adjusted lifts."),
    ),
    key=(*_PAIR_KEY, "metric"),
)

EXPERIMENT_CHANNEL_EFFECTS = replace(
    EXPERIMENT_EFFECTS,
    name="experiment_channel_effects",
    grain="experiment, pair of arms, channel, segment and metric",
    description="As experiment_effects, on one channel's listening. A change in organic listening "
    "has spilled over from the treatment.",
    columns=(
        *_PAIR,
        g.text("channel", "Whose streams are measured.", "organic", "programmed"),
        *EXPERIMENT_EFFECTS.columns[len(_PAIR) :],
    ),
    key=(*_PAIR_KEY, "channel", "segment", "metric"),
)

EXPERIMENT_COLLECTIVE = Table(
    "experiment_collective",
    "experiment, pair of arms and level",
    "How broadly each arm listens as a whole, whatever its size. Each person can narrow while all "
    "together broaden.",
    (
        *_PAIR,
        g.text("level", "What is counted.", "item", "artist", "tag"),
        *_estimate("lift", "treatment_diversity / control_diversity - 1.", -1),
        *(
            column
            for arm in ("treatment", "control")
            for column in (
                *_estimate(
                    f"{arm}_diversity", "1 / the chance that streams of two of its users meet.", 0
                ),
                g.count(f"{arm}_users", "Its users with such a stream."),
                g.share(f"{arm}_coverage", "The share of its streams that the level covers."),
            )
        ),
    ),
    key=(*_PAIR_KEY, "level"),
    references={"experiment": "experiments"},
    rules=(large_enough("least(treatment_users, control_users)"),),
)
