"""Each day and month beside the ones before it."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, Table, Within

# For each measure: the rule, and what its failing means for the answers.
RULES = {
    "listeners": (
        "no day or month is missing",
        "The log has a gap. Answers that span it rest on less listening, and users who were only "
        "active then can seem to have left.",
    ),
    "events_per_day": (
        "volume is in line with earlier periods",
        "The number of plays jumps or drops. If a file was cut short or loaded twice, the answers "
        "are affected; if listening really changed, they are not.",
    ),
    "tag_coverage": (
        "tag coverage has not fallen",
        "The share of plays with a tag drops. Answers by tags leave the other plays out.",
    ),
    "vector_coverage": (
        "vector coverage has not fallen",
        "The share of plays with a song vector drops. Answers by GS-score leave the other plays "
        "out; earspan run --refit brings them in.",
    ),
    "unknown_contexts": (
        "the share of unknown contexts has not risen",
        "The share of plays that count as neither chosen nor recommended jumps. Answers on "
        "recommendations leave those plays out.",
    ),
}


def _warning(measure: str, rule: str, meaning: str) -> Within:
    drifted = f"FROM partition_drift WHERE drifted AND measure = '{measure}'"
    number = "{:,.0f}" if measure in ("listeners", "events_per_day") else "{:.2f}"
    latest = f"""
        arg_max(
            format('The latest is the {{}} {{}}: {number}, against {number}. See partition_drift.',
                grain, left(first_day::VARCHAR, if(grain = 'day', 10, 7)), observed, expected),
            (first_day, grain))"""
    return Within(
        "drift",
        rule,
        f"SELECT count(*), 0, 0, {latest} {drifted}",
        offenders=f"{drifted} ORDER BY first_day DESC, grain",
        warning=meaning,
    )


PARTITION_DRIFT = Table(
    "partition_drift",
    "day or month, and measure",
    "Each period beside earlier ones. There is no row where too little went before to judge it.",
    (
        g.text("grain", "The kind of period.", "day", "month"),
        Column("first_day", "DATE", "The period's first day."),
        g.text("measure", "Listeners or events per day, or a share of plays.", *RULES),
        g.number("observed", "Its value in this period.", 0),
        g.number("expected", "What earlier periods suggest.", 0),
        g.flag("drifted", "Whether it is out of line; for listeners, whether there are none."),
    ),
    key=("grain", "first_day", "measure"),
    rules=tuple(_warning(measure, *texts) for measure, texts in RULES.items()),
    summary={"drifted": "count(*) FILTER (drifted)"},
)
