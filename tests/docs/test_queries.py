import re

import pytest

from earspan import connect
from earspan.cli.sql_prompt import split_statements
from tests.support import CHECKOUT


def queries():
    for page in ("tutorial", "cookbook", "sql", "exposure"):
        text = (CHECKOUT / f"docs/{page}.md").read_text("utf-8")
        for number, block in enumerate(re.findall(r"```sql\n(.*?)```", text, re.DOTALL), 1):
            yield pytest.param(block, id=f"{page}-{number}")


@pytest.mark.slow
@pytest.mark.parametrize("block", list(queries()))
def test_every_query_has_an_answer_on_the_demo(demo, block):
    statements, unfinished = split_statements(block)
    assert statements
    assert not unfinished, "the prompt would wait for a semicolon"
    with connect(demo) as db:
        for statement in statements:
            answer = db.sql(statement).df().drop(columns="caveat", errors="ignore")
            assert answer.notna().any().all(), "no rows, or a column with no value"
