"""The Amazon reader, over three releases that each order and spell things differently."""

import gzip
import json

import pytest

from earspan import EarspanError
from earspan.scaffold import init_project
from earspan.sources.tables.loose_records import LITERAL_CHARACTERS, loose_records
from tests.support import build, inspected, rows, shared, staged, write_files

RATINGS = "A1USER00001,0000000017,5.0,1393632000\nA1USER00001,B000000002,1.0,1393718400\n"
REVIEW_2023 = {
    "rating": 0.0,
    "asin": "B00000CHLD",
    "parent_asin": "B0000PARNT",
    "user_id": "AUSER",
    "timestamp": 1393632000123,
}


def write_lines(file, *records, spell=json.dumps):
    file.write_bytes(gzip.compress("\n".join(map(spell, records)).encode()))
    return file


@pytest.mark.parametrize("release", ["2014", "2018", "2023"])
def test_the_releases_case(tmp_path, release):
    new = init_project(tmp_path, [str(shared(f"cases/amazon_releases/{release}"))])
    assert new.project.settings.tags.top == 250
    build(tmp_path, up_to=["user_diversity"])
    events = "SELECT user_id, item_id, played_on::VARCHAR, plays FROM interactions ORDER BY ALL"
    assert rows(tmp_path, events) == [
        ("AFAKEUSER0001", "0000000017", "2014-03-01", 1),
        ("AFAKEUSER0001", "B00FAKE002", "2014-03-02", 1),
        ("AFAKEUSER0001", "B00FAKE003", "2014-03-03", 1),
    ]
    tags = rows(tmp_path, "SELECT tag FROM source_tags ORDER BY ALL")
    assert tags == [("Children's Music",), ("Jazz",), ("Stories",)]
    assert rows(tmp_path, "SELECT tag_coverage, herfindahl FROM user_diversity") == [
        pytest.approx((2 / 3, 8 / 3))
    ]


def test_an_item_has_each_category_once_and_no_root(tmp_path):
    write_files(tmp_path, ratings=RATINGS)
    paths = [["CDs & Vinyl", "Pop", "R&B"], ["Movies & TV", "Digital Music", "pop"], ["Books"], []]
    write_lines(tmp_path / "a.gz", {"asin": "0000000017", "categories": paths}, spell=repr)
    scraped = ["CDs &amp; Vinyl", "R&amp;B", "Soul", "</span></span>"]
    write_lines(tmp_path / "b.gz", {"asin": "0000000017", "category": scraped})
    tags = staged([tmp_path], "SELECT tag_key FROM staged_item_tags ORDER BY ALL")
    assert tags == [("pop",), ("rb",), ("soul",)]


def test_every_dropped_row_has_its_reason(tmp_path):
    faults = "A1USER00001,17,5.0,1393632000\nB000000002,A1USER00002,1.0,1393718400\nA1USER0"
    write_files(tmp_path, ratings=RATINGS * 2 + faults)
    product = {"asin": "B000000002", "categories": [["Root", "Pop"]]}
    odd = [{"asin": {1}}, {"asin": "B000000003", "categories": [["Root", b"Pop"]]}, [product]]
    write_lines(tmp_path / "meta.gz", product, product, *odd, spell=repr)
    dropped = "SELECT position, outcome FROM staged_rows WHERE outcome <> 'kept' ORDER BY input, 1"
    assert staged([tmp_path], dropped) == [
        (3, "repeated_review"),
        (4, "repeated_review"),
        (5, "bad_product_id"),
        (6, "bad_product_id"),
        (7, "ragged_row"),
        (2, "repeated_item"),
        (3, "missing_item"),
        (4, "bad_categories"),
        (5, "bad_record"),
    ]


def test_a_review_in_both_ratings_and_json_counts_once(tmp_path):
    write_files(tmp_path, ratings=RATINGS)
    review = {"reviewerID": "A1USER00001", "asin": "0000000017", "overall": 5.0}
    times = (1393632000, 1400000000)
    write_lines(tmp_path / "reviews.gz", *(review | {"unixReviewTime": time} for time in times))
    summary = inspected(tmp_path)
    assert (summary["plays"], summary["dropped"]) == (3, {"repeated_review": 1})


def test_2023_reviews_are_of_the_parent_product(tmp_path):
    file = write_lines(tmp_path / "reviews.gz", REVIEW_2023)
    events = staged([file], "SELECT item_id, epoch_ms(played_at), plays FROM staged_events")
    assert events == [("B0000PARNT", 1393632000123, 1)]


def test_metadata_saved_as_one_array_is_still_split(tmp_path):
    write_files(tmp_path, ratings="user_id,parent_asin,rating,timestamp,history\nAU,B1,5,,B0\n")
    products = [{"parent_asin": "B1", "categories": ["Root", "Pop"]}]
    (tmp_path / "item_tags.json").write_text(json.dumps(products, indent=2))
    tagged = "SELECT user_id, tag FROM staged_events JOIN staged_item_tags USING (item_id)"
    assert staged([tmp_path], tagged) == [("AU", "Pop")]


def test_2023_is_not_mixed_with_an_earlier_release(tmp_path):
    write_lines(write_files(tmp_path, ratings=RATINGS) / "reviews.gz", REVIEW_2023)
    with pytest.raises(EarspanError, match="Use one release"):
        inspected(tmp_path)


def test_literals_are_never_evaluated_and_odd_ones_are_only_counted(tmp_path):
    witness = tmp_path / "ran"
    lines = {
        f"{{'asin': open({str(witness)!r}, 'w')}}": "bad_record",
        "{'asin': " + "[" * 100_000 + "]" * 100_000 + "}": "bad_record",
        '{"asin": ' + "[" * 100_000: "bad_record",
        "{'asin': " + "-" * 100_000 + "1}": "bad_record",
        "{'asin': " + "1+" * 100_000 + "1}": "bad_record",
        "{[]: 1}": "bad_record",
        "{'asin': '" + "x" * LITERAL_CHARACTERS + "'}": "implausible_length",
        r"{'title': 'AC\DC'}": None,
    }
    file = write_lines(tmp_path / "meta.gz", *lines, spell=str)
    assert [problem for *_, problem in loose_records(file, "unicode")] == list(lines.values())
    assert not witness.exists()


def test_plain_tables_of_products_stay_plain(tmp_path):
    write_files(tmp_path, events=f"user_id,asin,rating,timestamp\n{RATINGS}")
    (tmp_path / "item_tags.jsonl").write_text('{"asin": "B000000002", "category": "Pop"}\n')
    assert inspected(tmp_path)["format"] == "plain"
