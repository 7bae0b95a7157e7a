import csv
import io

import pytest

from earspan.cli.sql_shell import Format, run_query
from earspan.store.database import new_session


@pytest.fixture
def written(capfd):
    def write(query, format=Format.csv):
        run_query(new_session(), query, format)
        return capfd.readouterr().out

    return write


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("'=1+1'", "'=1+1"),
        ("' @SUM(1)'", "' @SUM(1)"),
        ("chr(9) || 'a'", "'\ta"),
        ("chr(65309) || '1'", "'\uff1d1"),
        ("'-5'", "'-5"),
        ("'a;=1+1'", "a;'=1+1"),
        ("'a' || chr(10) || '+1'", "a\n'+1"),
        ("'=1'::ENUM('=1', 'b')", "'=1"),
        ("'\"=1\"'::JSON", '\'"=1"'),
        ("union_value(a := '=1')", "'=1"),
        ("'=1'::VARIANT", "'=1"),
        ("'=1'::BLOB", "'=1"),
        ("['x;-1']", "[x;'-1]"),
        ("-INTERVAL 1 DAY", "'-1 day"),
        ("[-1, 2]", "[-1, 2]"),
        ("'Jay-Z + friends'", "Jay-Z + friends"),
        ("-5", "-5"),
        ("-1.50", "-1.50"),
        ("-1e-20", "-1e-20"),
        ("'-2'::JSON", "-2"),
        ("DATE '2024-01-31'", "2024-01-31"),
        ("NULL", ""),
    ],
)
def test_no_cell_is_a_formula(written, value, cell):
    found = csv.reader(io.StringIO(written(f"SELECT {value} AS a, 1 AS b")))
    assert list(found) == [["a", "b"], [cell, "1"]]


def test_no_header_is_a_formula(written):
    assert written("PIVOT (SELECT '=1+1' AS tag) ON tag USING count(*)") == "'=1+1\n1\n"


def test_a_table_holds_no_control_codes(written):
    table = written("SELECT chr(27) || '[2J' || chr(155) AS \"a\x1b\"", Format.table)
    assert "[2J" in table
    assert not {"\x1b", "\x9b"} & set(table)
