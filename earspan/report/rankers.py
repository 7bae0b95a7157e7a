"""How accurate and how broad recommendations are."""

from collections.abc import Iterator

from earspan.report.wording import MEASURE_NAMES, Sentence, listed, sample
from earspan.store.database import Connection, records

READS = ("ranker_evaluation", "ranker_audit")
EVALUATED = "FROM ranker_evaluation WHERE segment = 'all' AND {} ORDER BY ndcg DESC, ranker"


def sentences(db: Connection) -> Iterator[Sentence]:
    personal = "ranker IN ('relevance', 'learned') AND ndcg_over_popularity IS NOT NULL"
    for row in records(db, EVALUATED.format(personal)):
        yield Sentence(
            f"On held-out listening, the {row['ranker']} ranker has an NDCG of {row['ndcg']:.3f}, "
            f"{row['ndcg_over_popularity']:+z.0%} against popularity "
            f"({sample(row, 'ndcg_over_popularity', '+z.0%')}).",
            row["users"],
        )
    aware = "ranker = 'diversity_aware' AND ndcg_over_learned IS NOT NULL"
    for row in records(db, EVALUATED.format(aware)):
        changes = [
            f"{name} by {row[column]:+.1%} ({sample(row, column, '+.1%')})"
            for column, name in (
                ("ndcg_over_learned", "NDCG"),
                ("herfindahl_over_learned", "its lists' tag diversity"),
                ("gs_score_over_learned", "their GS-score"),
            )
            if row[column] is not None
        ]
        text = f"Against the learned ranker, the diversity-aware one changes {listed(changes)}."
        yield Sentence(text, row["users"])
    yield from _audit(db)


def _audit(db: Connection) -> Iterator[Sentence]:
    """Of the user's own rankers, or else of Earspan's first three."""
    audited = (
        "FROM ranker_audit WHERE origin = (SELECT max(origin) FROM ranker_audit) AND (origin = "
        "'input' OR ranker IN ('popularity', 'relevance', 'learned')) ORDER BY ranker LIMIT 20"
    )
    for row in records(db, audited):
        parts, sizes = [], []
        measures = [m for m in ("gs_score", "herfindahl") if row[f"{m}_narrower"] is not None]
        for measure in measures[:1]:
            narrower, users = f"{measure}_narrower", row[f"{measure}_users"]
            sizes.append(users)
            parts.append(
                f"are narrower by {MEASURE_NAMES[measure]} than as many of the user's own songs "
                f"for {row[narrower]:.0%} of users ({sample(row, narrower, '.0%', f'{users:,}')})"
            )
        if row["popularity_bias"] is not None:
            sizes.append(users := row["users"] - row["unknown_users"])
            parts.append(
                f"differ from users' own songs by {row['popularity_bias']:+z.0%} in popularity "
                f"({sample(row, 'popularity_bias', '+z.0%', f'{users:,}')})"
            )
        if parts:
            text = f"The {row['ranker']} ranker's lists {', and '.join(parts)}."
            yield Sentence(text, min(sizes))
