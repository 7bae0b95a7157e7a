"""Earspan's own rankers: their lists, and how they do on listening that was held out."""

from earspan.measures.rankers.evaluation import SEGMENTS
from earspan.measures.rankers.lineup import RANKERS, RERANKERS
from earspan.sql import glossary as g
from earspan.sql.estimates import large_enough, with_interval
from earspan.sql.schema import Column, EveryRow, NoRows, Table

RANKER = g.text("ranker", "The ranker. The last three re-rank the songs of learned.", *RANKERS)
RANK = Column("rank", "INTEGER", "Place in the list, from 1.", low=1)
_SEGMENT = g.text("segment", "Half of the users by breadth before the test, or all.", *SEGMENTS)
_TRADE_OFF = g.share("trade_off", "A re-ranker's weight on its gain, against relevance.")

RANKED_LISTS = Table(
    "ranked_lists",
    "ranker, user and rank",
    "What each of Earspan's rankers recommends, knowing only what came before the test.",
    (RANKER, g.USER_ID, RANK, g.ITEM_ID),
    key=("ranker", "user_id", "rank"),
    references={"user_id": "interactions"},
    rules=(
        NoRows(
            "keys",
            "no list holds a song twice",
            "SELECT ranker, user_id, item_id FROM ranked_lists GROUP BY ALL HAVING count(*) > 1",
        ),
    ),
    summary={"rankers": "count(DISTINCT ranker)", "users": "count(DISTINCT user_id)"},
)

RANKER_SPLIT = Table(
    "ranker_split",
    "project",
    "What the rankers were trained, tuned and tested on.",
    (
        g.text("holdout", "How listening was held out.", "time", "latest", "random"),
        Column("validation_from", "DATE", "First day of validation, if by time.").optional(),
        Column("test_from", "DATE", "First day of the test, if by time.").optional(),
        g.count("training_events", "Events in the training part."),
        g.count("validation_events", "Events that the learned ranker and the tuning aim at."),
        g.count("test_events", "Events that only the evaluation sees."),
        g.count("undated_events", "Events in no part, because they have no time."),
        g.count("list_length", "Songs in a full list.", 2),
        g.text("playlist_id", "The playlist that was ranked; NULL for the catalogue.").optional(),
        g.count("candidates", "Songs that were ranked."),
        g.flag(
            "repeats", "Whether the test ranks songs that a user already knew, as possible hits."
        ),
        g.count("validation_users", "Users that the trade-offs were tuned on."),
        g.count("test_users", "Users with a past and a song to find in the test; at most 10,000."),
        g.text(
            "no_early_vectors", "Why no space could be trained on the training part."
        ).optional(),
    ),
    rules=(EveryRow("bounds", "validation comes before the test", "validation_from <= test_from"),),
    summary={"holdout": "min(holdout)", "test users": "min(test_users)"},
)

_ESTIMATES = (
    g.share("recall", "Mean share of a user's held-out songs that are in their list."),
    g.share("ndcg", "Mean discounted gain of the hits, over that of the best possible list."),
    *(
        column.optional()
        for column in (
            g.number("gs_score", "Mean GS-score of a list. High is narrow.", -1, 1),
            g.number("herfindahl", "Mean Herfindahl diversity of a list's tags. High is broad.", 1),
            g.number("ndcg_over_popularity", "ndcg over that of popularity, minus 1."),
            *(
                g.number(f"{metric}_over_learned", f"{metric} over that of learned, minus 1.")
                for metric in ("ndcg", "gs_score", "herfindahl")
            ),
        )
    ),
)
_SCORES = (g.USERS, *(column for estimate in _ESTIMATES for column in with_interval(estimate)))

RANKER_EVALUATION = Table(
    "ranker_evaluation",
    "ranker and segment",
    "Accuracy and diversity of ranked_lists on the test part.",
    (
        RANKER,
        _SEGMENT,
        _TRADE_OFF.meaning("The re-ranker's trade-off for this segment; NULL for all.").optional(),
        *_SCORES,
    ),
    key=("ranker", "segment"),
    rules=(large_enough(),),
    summary={
        f"NDCG of {name}": f"min(ndcg) FILTER (ranker = '{name}' AND segment = 'all')"
        for name in RANKERS
    },
)

RANKER_CURVE = Table(
    "ranker_curve",
    "re-ranker, segment and trade-off",
    "Accuracy against diversity on the test part. At a trade-off of 0, each is the learned ranker.",
    (g.text("ranker", "The re-ranker.", *RERANKERS), _SEGMENT, _TRADE_OFF, *_SCORES),
    key=("ranker", "segment", "trade_off"),
    rules=(large_enough(),),
)
