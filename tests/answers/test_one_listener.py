"""Has one person broadened, narrowed or stayed the same?"""

import numpy as np
import pandas as pd
import pytest

from tests.support import build, project_from, rows


def answer(folder, artists_on, last="2023-03-10"):
    """Twelve plays a day from 2021 on, evenly among so many artists."""
    random = np.random.default_rng(0)
    plays = [
        ("me", f"a{random.integers(artists_on(day))}", "song", day + pd.Timedelta(hours=hour))
        for day in pd.date_range("2021-01-01", last)
        for hour in range(12)
    ]
    events = pd.DataFrame(plays, columns=["user", "artist", "track", "played_at"])
    build(project_from(folder, events=events.to_csv(index=False)), up_to=["answers"])
    (row,) = rows(folder, "SELECT verdict, estimate FROM answers WHERE question = 'own_breadth'")
    return row


@pytest.mark.parametrize(
    ("later", "verdict"), [(40, "higher"), (10, "lower"), (20, "no_clear_difference")]
)
def test_complete_years_are_compared(tmp_path, later, verdict):
    """The open year has one artist, and counts for nothing."""
    found = answer(tmp_path, lambda day: {2021: 20, 2022: later, 2023: 1}[day.year])
    assert found == (verdict, pytest.approx(later / 20, rel=0.05))


def test_half_a_year_cannot_tell(tmp_path):
    assert answer(tmp_path, lambda day: 5 * day.month, "2021-07-15") == ("cannot_tell", None)
