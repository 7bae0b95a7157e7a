"""Aliases, exclusions and kinds, and the funnel that counts what they leave."""

import math

import pytest

from earspan import EarspanError
from earspan.settings import Settings
from earspan.settings.file import from_assignments
from tests.support import build, project_from, rows

EVENTS = "user_id,item_id,plays\nu,a,1\nu,b,2\nv,c,4\nw,d,8\nx,untagged,16\ny,skipped,0\n"
TAGS = """item_id,tag,strength
a,Rap,1
a,Hip-Hop,2
a,seen live,1
b,rap,4
b,Polka,1
c,Seen Live,1
d,zydeco,1
skipped,jazz,1
"""


def built(folder, *settings, up_to="item_tags"):
    build(project_from(folder, *settings, events=EVENTS, item_tags=TAGS), up_to=[up_to])
    return folder


def test_strengths_add_up_to_the_same_bits_in_any_order(tmp_path):
    lines = [f"a,rap,{strength}\n" for strength in (0.3, 0.2, 0.1)]
    assert 0.3 + 0.2 + 0.1 != 0.1 + 0.2 + 0.3
    for name, order in (("down", lines), ("up", lines[::-1])):
        tags = "item_id,tag,strength\nb,rap,1\nb,Rap,2\nc,rap,5\n" + "".join(order)
        build(project_from(tmp_path / name, events=EVENTS, item_tags=tags), up_to=["item_tags"])
        weights = rows(tmp_path / name, "SELECT weight FROM item_tags ORDER BY item_id")
        assert weights == [(math.fsum([0.1, 0.2, 0.3]),), (3,), (5,)]


def test_aliases_and_exclusions_apply_before_the_cut(tmp_path):
    aliases = 'tags.aliases=[["Urban Music", "RAP", "hip hop"]]'
    built(
        tmp_path,
        aliases,
        'tags.exclude=["SEEN-LIVE", "sen live"]',
        "tags.top=2",
        up_to="cleaning_funnel",
    )
    assert rows(tmp_path, "FROM tag_vocabulary") == [
        ("urbanmusic", "Urban Music", 2),
        ("polka", "Polka", 1),
    ]
    assert rows(tmp_path, "FROM item_tags") == [
        ("a", "urbanmusic", 3),
        ("b", "polka", 1),
        ("b", "urbanmusic", 4),
    ]
    assert rows(tmp_path, "SELECT users, items, tags, plays FROM cleaning_funnel") == [
        (5, 6, 6, 31),
        (4, 5, 5, 31),
        (3, 4, 5, 15),
        (2, 3, 3, 11),
        (1, 2, 2, 3),
    ]
    assert rows(tmp_path, "SELECT kind, tags, model_labelled FROM tag_kind_diversity") == [
        ("style", 1, 1),
        ("unlabelled", 1, 0),
    ]
    misspelled = "SELECT offender ->> 'tag_key' FROM check_failures WHERE table_name = 'tag_labels'"
    assert rows(tmp_path, misspelled) == [("senlive",)]


def test_styles_only_with_an_edited_list(tmp_path):
    built(tmp_path, "tags.styles_only=true", 'tags.style=["rap", "polka"]')
    kept = "SELECT tag_key, model_labelled FROM tag_vocabulary JOIN tag_labels USING (tag_key)"
    assert sorted(rows(tmp_path, kept)) == [("polka", False), ("rap", True)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('tags.mixed=["Hip Hop"]', "'Hip Hop' is in more than one list"),
        ('tags.aliases=[["a", "b"], ["B", "c"]]', "tags.aliases: 'B' is in more than one list"),
        ('tags.exclude=["<>"]', "names no tag"),
    ],
)
def test_contradictory_lists_are_refused(tmp_path, setting, message):
    with pytest.raises(EarspanError, match=message):
        built(tmp_path, setting, up_to="tag_labels")


@pytest.mark.parametrize(
    "setting", ["diversity.orders=[-1]", "diversity.orders=[1.0000001]", "diversity.shuffles=1"]
)
def test_settings_that_would_give_wrong_numbers_are_refused(setting):
    with pytest.raises(EarspanError, match=setting.partition("=")[0]):
        from_assignments(Settings, [setting])
