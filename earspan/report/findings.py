"""The terminal's summary of a run: the sentences of the published table `report`."""

from earspan.store.database import Connection, records, scalar

BEHIND = "Some tables are behind the files (see table_status). A full run loads the rest."


def findings(db: Connection) -> dict[str, list[str]]:
    """Heading to sentences. A heading with nothing to say is left out."""
    simulated = scalar(db, "SELECT simulated FROM dataset")
    label = " (simulated: not evidence about real listeners)" if simulated else ""
    rows = records(db, "SELECT kind, title, text FROM report ORDER BY position")

    def of(kind: str) -> list[str]:
        return [
            f"{row['title']}: {row['text']}" if row["title"] else row["text"]
            for row in rows
            if row["kind"] == kind
        ]

    behind = scalar(db, "SELECT count(*) FROM table_status WHERE NOT is_current")
    warnings = """SELECT rule || ': ' || message AS text FROM check_results
        WHERE check_name = 'user_suite' AND NOT passed ORDER BY ALL"""
    sections = {
        f"Data{label}": of("data") + ([BEHIND] if behind else []),
        f"Findings{label}": of("finding"),
        "Expectations of yours that were not met": [row["text"] for row in records(db, warnings)],
        "Not available": of("lacking"),
    }
    return {heading: sentences for heading, sentences in sections.items() if sentences}
