from datetime import date

import pytest

from tests.support import build, project_from, rows

EVENTS = """user_id,item_id,played_at,plays,context
u,a,2024-01-01,4,search
u,b,2024-01-20,1,search
u,a,2024-02-10,1,radio
u,b,2024-02-11,1,radio
u,c,2024-02-12,3,radio
u,d,2024-02-13,1,search
u,e,2024-02-14,1,search
u,e,,1,
v,a,2024-02-15,2,search
v,b,2024-02-16,0,search
"""
ITEMS = "item_id,artist\na,Abba\nb,Blur\nc,ABBA\nd,Dio\n"


def test_exposure_by_hand(tmp_path):
    build(project_from(tmp_path, events=EVENTS, items=ITEMS), up_to=["exposure"])
    spread = "plays, long_tail_share, artist_coverage, artists, effective_artists, top_artist_share"
    # The head is item a, with 7 plays. Abba has 10, Blur 2 and Dio 1.
    assert rows(
        tmp_path, f"SELECT {spread} FROM exposure WHERE grain = 'overall' AND channel = 'all'"
    ) == [pytest.approx((15, 8 / 15, 13 / 15, 3, 169 / 105, 10 / 13))]
    rates = "settled_plays, discovery_rate, artist_discovery_rate, repeat_rate"
    by_month = f"SELECT first_day, channel, {rates} FROM exposure WHERE grain = 'month'"
    # In February a comes back after 40 days and b after 22; c and d are new; e may not be.
    assert rows(tmp_path, by_month) == [
        (date(2024, 1, 1), "all", 0, None, None, None),
        (date(2024, 1, 1), "organic", 0, None, None, None),
        (date(2024, 2, 1), "all", 7, 2 / 7, 1 / 6, 3 / 7),
        (date(2024, 2, 1), "organic", 2, 1 / 2, 1, 0),
        (date(2024, 2, 1), "programmed", 5, 1 / 5, 0, 3 / 5),
    ]
