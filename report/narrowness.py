"""Why listening is as narrow as it is."""

from collections.abc import Iterator

from earspan.report.wording import Sentence
from earspan.sql.database import Connection, records

READS = ("narrowness", "saturation")
SATURATION = {
    "knee": "Tag diversity rises more slowly beyond a volume of {knee:,.0f} (95% interval "
    "{knee_low:,.0f} to {knee_high:,.0f}; n = {users:,}).",
    "knee not located": "Tag diversity rises more slowly at high volume, but the data do not say "
    "from where (n = {users:,}).",
    "no knee": "No knee was found in tag diversity against volume (n = {users:,}).",
}


def sentences(db: Connection) -> Iterator[Sentence]:
    for row in records(db, "FROM narrowness WHERE cause = 'taste'"):
        text = (
            "With volume, popularity and the catalogue allowed for, taste multiplies mean tag "
            "diversity by {factor:.2f} (95% interval {factor_low:.2f} to {factor_high:.2f}; "
            "n = {users:,}; 1 is no effect)."
        ).format(**row)
        yield Sentence(text, row["users"])
    for row in records(db, "FROM saturation WHERE measure = 'herfindahl'"):
        if row["verdict"] in SATURATION:
            yield Sentence(SATURATION[row["verdict"]].format(**row), row["users"])
