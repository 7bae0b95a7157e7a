"""Diversity adjusted for the amount of listening, or for how alike items are."""

from earspan.measures.hill import NAMED_ORDERS
from earspan.sql import glossary as g
from earspan.sql.schema import EveryRow, Table, conserved

# With fewer, the inverse of a noisy chance is too high on average.
FEWEST_SESSIONS = 10

MEASURES = (
    *(
        g.number(f"{prefix}{of}_concentration", f"{what} {pairs}. High is narrow.", low, 1)
        for of, what, low in (
            ("tag", "The chance of reaching one tag from", 0),
            ("vector", "The mean cosine of", -1),
        )
        for prefix, pairs in (
            ("", "two streams on different days of a month"),
            ("session_", "two streams in one session"),
        )
    ),
    g.number(
        "herfindahl_size_fair",
        "Herfindahl from pairs of streams in different sessions. NULL if none share a tag, or "
        f"with fewer than {FEWEST_SESSIONS} sessions.",
        1,
    ),
    *(
        g.number(
            f"{name}_at_size",
            f"Mean {name} over tags of diversity.sample_size tagged streams; NULL with fewer.",
            1,
        )
        for name in NAMED_ORDERS
    ),
    g.number("cosine_size_fair", "Mean cosine between sessions' streams. High is narrow.", -1, 1),
    g.number("similarity_shannon", "Effective number of wholly unlike items, at order 1.", 1),
    g.number("similarity_herfindahl", "The same at order 2. Neither is adjusted for size.", 1),
)

USER_ADJUSTED_DIVERSITY = Table(
    "user_adjusted_diversity",
    "user",
    "Measures that are fair between light and heavy listeners, and similarity-sensitive ones.",
    (g.USER_ID, *(column.optional() for column in MEASURES)),
    key=("user_id",),
    references={"user_id": "interactions"},
    rules=(
        EveryRow(
            "orders",
            "similarity_shannon >= similarity_herfindahl",
            "similarity_shannon >= similarity_herfindahl",
        ),
        conserved(
            "exactly the users with enough tagged plays have a sample",
            "SELECT count(shannon_at_size) FROM user_adjusted_diversity",
            """SELECT count(*) FROM (
                SELECT user_number FROM events
                SEMI JOIN (FROM earspan_store.items SEMI JOIN item_tags USING (item_id))
                    USING (item_number)
                GROUP BY 1 HAVING sum(plays) >= getvariable('diversity_sample_size'))""",
        ),
    ),
    summary={"median size-fair herfindahl": "median(herfindahl_size_fair)"},
)
