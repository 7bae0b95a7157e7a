"""The report's sentences and figures."""

from earspan.sql import glossary as g
from earspan.sql.schema import EveryRow, Table

REPORT = Table(
    "report",
    "sentence or figure",
    "What report/index.html and the summary of a run are made from.",
    (
        g.count("position", "Its place in the report.", 1),
        g.text(
            "kind",
            "An opening answer or a question without one, a technical finding, a remark or warning "
            "on the data, what some analyses lack, or a figure.",
            *("answer", "unanswered", "finding", "data", "warning", "lacking", "figure"),
        ),
        g.text("section", "The heading that a finding or figure stands under.").optional(),
        g.text("name", "A figure's anchor on the page, or an answer's question.").optional(),
        g.text(
            "title", "A figure's title, a question, or the analyses that lack something."
        ).optional(),
        g.text("text", "The sentence, or the figure's reading.").optional(),
        g.text("note", "How a figure is made, or an answer's size and how sure it is.").optional(),
        g.text("query", "The SQL behind the figure. It returns small groups too.").optional(),
        g.text("spec", "The figure in Vega-Lite, with its data.").optional(),
        g.flag("withheld", "Kept off the page: it rests on too few users, or holds a name."),
        g.text("picture", "Where an answer's estimate and interval are drawn, as JSON.").optional(),
    ),
    key=("position",),
    rules=(
        EveryRow(
            "nulls",
            "exactly the figures that are shown have a spec",
            "(spec IS NOT NULL) = (kind = 'figure' AND NOT withheld)",
        ),
    ),
    summary={
        "findings": "count_if(kind = 'finding')",
        "figures": "count(spec)",
        "withheld": "count_if(withheld)",
    },
)
