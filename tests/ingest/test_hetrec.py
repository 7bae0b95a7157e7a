import pytest

from earspan import EarspanError
from tests.support import staged

FILES = {
    "a": "userID\tartistID\tweight\n2\t51\t13\n",
    "b": "tagID\ttagValue\n1\tfrançais\n",
    "c": "userID\tartistID\ttagID\tday\tmonth\tyear\n2\t51\t1\t1\t4\t2009\n3\t51\t9\t1\t4\t2009\n",
    "d": "userID\tartistID\ttagID\ttimestamp\n2\t51\t1\t1238536800000\n",
}


def saved(folder, names, encoding="utf-8"):
    for name in names:
        (folder / name).write_text(FILES[name], encoding=encoding)
    return [folder]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_either_copy_gives_each_assignment_once(tmp_path, encoding):
    paths = saved(tmp_path, "abcd", encoding)
    assert staged(paths, "SELECT item_id, tag, strength FROM staged_item_tags") == [
        ("51", "français", 1)
    ]
    assert staged(paths, "SELECT position, outcome FROM staged_rows WHERE outcome <> 'kept'") == [
        (3, "bad_tag_id")
    ]


def test_numbered_tags_need_their_names(tmp_path):
    with pytest.raises(EarspanError, match=r"Add tags\.dat"):
        staged(saved(tmp_path, "ac"), "SELECT 1")
