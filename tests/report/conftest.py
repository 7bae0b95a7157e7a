import pytest

from tests.report.projects import hostile_service, one_person
from tests.support import build


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    folder = hostile_service(tmp_path_factory.mktemp("crowd") / "<i>crowd")
    build(folder)
    return folder


@pytest.fixture(scope="session")
def person(tmp_path_factory):
    folder = one_person(tmp_path_factory.mktemp("person"))
    build(folder)
    return folder
