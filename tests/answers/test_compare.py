"""`earspan compare`."""

import json

from tests.support import build, change_setting, frame


def files_of(folder):
    return {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in folder.rglob("*")}


def test_a_variation_gives_a_full_runs_answers_and_leaves_the_project_alone(
    service, built_service, cli
):
    before = files_of(service)
    status, output, _ = cli("compare", service, "--set", "tags.weighting=equal", "--json")
    assert status == 0
    assert files_of(service) == before
    varied = json.loads(output)
    assert varied["settings"] == {"tags.weighting": ["strength", "equal"]}
    assert "channel_gap" in varied["rebuilt"]
    assert not {"interactions", "item_embeddings", "source_tags"} & {*varied["rebuilt"]}

    change_setting(service, 'weighting = "strength"', 'weighting = "equal"')
    # Until it runs, its answers are those of the old setting.
    unrun = json.loads(cli("compare", built_service, service, "--json")[1])
    assert (unrun["settings"], unrun["behind"]) == ({}, [False, True])
    build(service)
    both = json.loads(cli("compare", built_service, service, "--json")[1])
    assert (both["settings"], both["answers"]) == (varied["settings"], varied["answers"])
    assert any(own["answers"][0] != own["answers"][1] for own in both["answers"])
    sentences = frame(service, "FROM answers")["sentence"]
    assert [own["answers"][1]["sentence"] for own in both["answers"]] == [*sentences]


def test_a_verdict_that_does_not_survive_is_shown_with_its_reasons(built_service, cli):
    status, output, _ = cli("compare", built_service, "--set", "comparisons.min_group_size=500")
    assert status == 0
    for words in ("(simulated)", "DIFFERS", "It takes 500 users", "verdicts are the same"):
        assert words in output


def test_mistakes_get_a_message(built_service, cli):
    for arguments, message in (
        ((), "Give a second project"),
        (("--set", "tags.topp=3"), "Did you mean tags.top"),
        (("--set", "tags.top=1000"), "has these settings already"),
    ):
        status, _, errors = cli("compare", built_service, *arguments)
        assert (status, message in errors) == (1, True)
