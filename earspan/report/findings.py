"""The terminal's summary of a run: the answers and warnings of the published table `report`."""

from earspan.report import sections
from earspan.store.database import Connection, records, scalar

BEHIND = "Some tables are behind the files (see table_status). A full run loads the rest."
# With fewer answers, the listening is described too.
FEW_ANSWERS, DESCRIPTIONS = 3, 2
WARNINGS_SHOWN = 3


def findings(db: Connection) -> dict[str, list[str]]:
    """Heading to lines. A heading with nothing to say is left out."""
    simulated = scalar(db, "SELECT simulated FROM dataset")
    label = " (simulated: not evidence about real listeners)" if simulated else ""
    rows = records(db, "FROM report ORDER BY position")

    def of(kind: str, column: str = "text") -> list[str]:
        return [row[column] for row in rows if row["kind"] == kind]

    answers = [
        " ".join(own).strip() for own in zip(of("answer"), of("answer", "note"), strict=True)
    ]
    described = [
        row["text"]
        for row in rows
        if (row["kind"], row["section"]) == ("finding", sections.BREADTH)
        and row["text"].startswith(("The median", "This user", "No user"))
    ]
    warnings = [*of("warning"), *failed_checks(db)]
    if len(warnings) > WARNINGS_SHOWN + 1:
        warnings[WARNINGS_SHOWN:] = [f"The report has {len(warnings) - WARNINGS_SHOWN} more."]
    behind = scalar(db, "SELECT count(*) FROM table_status WHERE NOT is_current")
    found = {
        f"Answers{label}": answers + described[: DESCRIPTIONS * (len(answers) < FEW_ANSWERS)],
        "Data": of("data"),
        "Warnings": [BEHIND] * bool(behind) + warnings,
        "Not available": _unavailable(db, len(of("unanswered"))),
    }
    return {heading: lines for heading, lines in found.items() if lines}


def failed_checks(db: Connection) -> list[str]:
    """Those that let the run go on. Ours say what they mean for the answers."""
    return [
        f"Your expectation {row['rule']} failed: {row['message']} The answers include those rows."
        if row["check_name"] == "user_suite"
        else row["message"]
        for row in records(db, "FROM check_results WHERE NOT passed ORDER BY table_name, rule")
    ]


def _unavailable(db: Connection, questions: int) -> list[str]:
    analyses = scalar(db, "SELECT count(*) FROM analyses WHERE NOT available")
    counts = {
        "Questions that these data leave open": questions,
        "Analyses they cannot give": analyses,
    }
    said = [f"{what}: {count}." for what, count in counts.items() if count]
    return [" ".join([*said, "The report says why."])] if said else []
