"""What may be claimed."""

from earspan.sql import glossary as g
from earspan.sql.channels.tables import MEASURE
from earspan.sql.estimates import with_interval
from earspan.sql.schema import EveryRow, Table

ANSWERS = Table(
    "answers",
    "question and subject",
    "What these data support. The report and the terminal claim nothing more. A question whose "
    "input is absent has no row.",
    (
        g.text(
            "question",
            "What is asked. The manual's page on answers says what each verdict means for it.",
            *("programmed_breadth", "taste", "saturation", "taste_change", "own_breadth"),
            *("programmed_novelty", "programmed_adoption", "programmed_share"),
            *("churn", "conversion", "inactivity", "experiment_streams", "experiment_breadth"),
            *("experiment_organic_streams", "experiment_organic_breadth", "experiment_collective"),
        ),
        g.text("subject", "EXPERIMENT: TREATMENT over CONTROL, or ATTRIBUTE: VALUE.").optional(),
        g.text(
            "verdict",
            "mixed: the measures point opposite ways. cannot_tell: the sentence says why.",
            *("higher", "lower", "no_clear_difference", "mixed", "cannot_tell"),
        ),
        g.text("sentence", "The answer in words, with what each measure found."),
        MEASURE.meaning("The measure behind estimate: of several, the clearest.").optional(),
        *with_interval(g.number("estimate", "In the unit that the sentence gives.").optional()),
        g.USERS.meaning("The users behind it.").optional(),
        g.text("size", "The estimate in everyday terms.").optional(),
    ),
    key=("question", "subject"),
    rules=(
        EveryRow(
            "nulls", "cannot_tell has no estimate", "verdict <> 'cannot_tell' OR estimate IS NULL"
        ),
    ),
    summary={"claims": "count_if(verdict IN ('higher', 'lower'))"},
)
