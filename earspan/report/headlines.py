"""The few answers that open the report, for a reader who knows none of its terms."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from earspan.answers.verdict import more_or_less
from earspan.measures.comparisons import Z_95
from earspan.report import sections
from earspan.store.database import Connection, records

READS = ("answers", "dataset", "experiments")
# One person's page does not ask what only a crowd could answer.
ASKED = """SELECT *, rowid AS place FROM answers
    WHERE verdict <> 'cannot_tell' OR question = 'own_breadth'
        OR (SELECT users <> 1 FROM dataset)"""
MOST = 7
# In standard errors, beyond which chance would give it less than once in a thousand times.
VERY_CLEAR = 3.3

Row = Mapping[str, Any]


class Plain(NamedTuple):
    section: str
    question: str
    # With a place for the word of either direction.
    reply: str
    directions: tuple[str, str]
    no_difference: str
    # An estimate as a distance from no effect, and such a distance in words.
    no_effect: float = 0
    in_words: Callable[[float], str] = more_or_less
    caveat: str = ""


def _points(gap: float) -> str:
    return f"{100 * gap:+.1f} points"


def _outcome(question: str, reply: str, no_difference: str) -> Plain:
    caveat = "Variety need not be the cause."
    directions = "less often", "more often"
    return Plain(sections.OUTCOMES, question, reply, directions, no_difference, 0, _points, caveat)


# The most important first.
PLAIN = {
    "own_breadth": Plain(
        sections.OWN_BREADTH,
        "Has your listening broadened or narrowed?",
        "Your listening has become {}.",
        ("narrower", "broader"),
        "It has stayed about the same: any change is within its usual swings.",
        1,
    ),
    "programmed_breadth": Plain(
        sections.CHANNELS,
        "Do recommendations narrow listening?",
        "Recommended music is {} than what the same people choose.",
        ("narrower", "broader"),
        "Recommended music is not clearly narrower or broader than chosen music.",
        1,
    ),
    "experiment_breadth": Plain(
        sections.EXPERIMENTS,
        "Did the experiment {experiment} change variety?",
        "In the experiment, listening was {} with “{treatment}” than with “{control}”.",
        ("narrower", "broader"),
        "Variety did not clearly differ between “{treatment}” and “{control}”.",
    ),
    "experiment_streams": Plain(
        sections.EXPERIMENTS,
        "Did the experiment {experiment} change how much people play?",
        "In the experiment, people played {} with “{treatment}” than with “{control}”.",
        ("less", "more"),
        "Plays did not clearly differ between “{treatment}” and “{control}”.",
    ),
    "programmed_share": Plain(
        sections.ATTRIBUTES,
        "Do recommendations favour some music?",
        "Recommendations play {} music whose {fact}.",
        ("less", "more"),
        "They do not clearly favour or neglect music whose {fact}.",
        0,
        _points,
    ),
    "programmed_adoption": Plain(
        sections.ADOPTION,
        "Do recommended songs stick?",
        "New songs from recommendations stick {}.",
        ("less often", "more often"),
        "New songs from recommendations do not clearly stick more or less.",
        0,
        _points,
    ),
    "churn": _outcome(
        "Do broad listeners cancel less?",
        "Broad listeners cancel {}.",
        "Cancelling is not clearly tied to variety.",
    ),
    "taste_change": Plain(
        sections.CHANGE,
        "Do people become broader or narrower over time?",
        "People's variety has {} beyond chance.",
        ("changed", ""),
        "People's variety has not clearly changed beyond chance.",
        0,
        "{:+.2f}".format,
    ),
    "programmed_novelty": Plain(
        sections.ADOPTION,
        "Do recommendations bring new songs?",
        "Recommendations bring {} new songs than people's own choices.",
        ("fewer", "more"),
        "Recommendations do not clearly bring more or fewer new songs.",
        0,
        _points,
    ),
    "conversion": _outcome(
        "Do broad listeners subscribe more?",
        "Broad listeners subscribe {}.",
        "Subscribing is not clearly tied to variety.",
    ),
    "inactivity": _outcome(
        "Do broad listeners stop listening less?",
        "Broad listeners stop listening {}.",
        "Stopping is not clearly tied to variety.",
    ),
    "taste": Plain(
        sections.BREADTH,
        "Do listeners have tastes of their own?",
        "On average, a listener is {} than the crowd.",
        ("narrower", "broader"),
        "Listeners show no clear tastes of their own.",
        1,
    ),
}
MIXED = "The two ways to measure variety disagree, so there is no one answer."


def headlines(db: Connection) -> Iterator[dict[str, Any]]:
    """Rows of the table report: the answers, and then the questions that have none."""
    chosen = [*_chosen(db)]
    answered = [row for row in chosen if row["verdict"] != "cannot_tell"]
    for row in answered[:MOST]:
        plain = PLAIN[row["question"]]
        yield _row("answer", row) | {
            "text": _reply(plain, row),
            "note": " ".join(filter(None, _size_and_sureness(plain, row))),
            "picture": None if row["verdict"] == "mixed" else json.dumps(_picture(plain, row)),
        }
    yield from (_row("unanswered", row) for row in chosen if row["verdict"] == "cannot_tell")


def _row(kind: str, row: Row) -> dict[str, Any]:
    plain = PLAIN[row["question"]]
    title = plain.question.format(**row)
    return {"kind": kind, "section": plain.section, "name": row["question"], "title": title}


def _chosen(db: Connection) -> Iterator[Row]:
    """One row for each question: of the latest experiment's first two arms, or the clearest."""
    rows = records(db, ASKED)
    latest = """SELECT experiment, arms[2] AS treatment, arms[1] AS control FROM experiments
        WHERE len(arms) > 1 ORDER BY first_day DESC, experiment LIMIT 1"""
    for question in PLAIN:
        own = [row for row in rows if row["question"] == question]
        if question.startswith("experiment"):
            own = [
                row | pair
                for pair in records(db, latest)
                for row in own
                if row["subject"] == "{experiment}: {treatment} over {control}".format(**pair)
            ]
        if own:
            yield max(own, key=_interest)


def _interest(row: Row) -> tuple[object, ...]:
    """Of two values that share all plays, the one that gains."""
    is_claim, size = row["verdict"] in ("higher", "lower"), round(abs(row["estimate"] or 0), 9)
    return is_claim, row["estimate"] is not None, size, row["verdict"] == "higher"


def _reply(plain: Plain, row: Row) -> str:
    if row["verdict"] == "mixed":
        return MIXED
    row = {**row, "fact": (row["subject"] or "").replace(": ", " is ", 1)}
    if row["verdict"] == "no_clear_difference":
        return plain.no_difference.format(**row)
    return plain.reply.format(plain.directions[row["verdict"] == "higher"], **row)


def _size_and_sureness(plain: Plain, row: Row) -> Iterator[str]:
    value, low, high = _distances(plain, row)
    among = f" ({row['users']:,} listeners)" if row["users"] > 1 else ""
    if row["verdict"] == "no_clear_difference":
        ends = f"{plain.in_words(low)} and {plain.in_words(high)}"
        # Of an outcome, only the base rate: which group has more of it is then chance.
        yield row["size"].partition(". ")[0] + "." if plain.caveat else ""
        yield row["size"] if row["question"] in ("own_breadth", "taste_change") else ""
        yield f"The true difference probably lies between {ends}{among}."
    elif row["verdict"] != "mixed":
        margin = value - low if value > 0 else high - value
        is_very_clear = Z_95 * abs(value) > VERY_CLEAR * margin
        yield row["size"]
        yield f"{'Almost certainly' if is_very_clear else 'Probably'} not chance{among}."
        yield plain.caveat


def _distances(plain: Plain, row: Row) -> list[float]:
    return [row[f"estimate{end}"] - plain.no_effect for end in ("", "_low", "_high")]


def _picture(plain: Plain, row: Row) -> dict[str, object]:
    """Places from -1 to 1, with no effect at 0."""
    distances = _distances(plain, row)
    reach = 1.15 * max(map(abs, distances)) or 1
    places = dict(zip(("at", "low", "high"), (round(d / reach, 3) for d in distances), strict=True))
    return places | {
        "label": plain.in_words(distances[0]),
        "ends": plain.directions,
        "clear": row["verdict"] != "no_clear_difference",
    }
