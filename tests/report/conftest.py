import pytest

from tests.built_once import built_once
from tests.report.projects import hostile_service, one_person


@pytest.fixture(scope="session")
def crowd(tmp_path_factory, worker_id):
    return built_once(tmp_path_factory, worker_id, "<i>crowd", hostile_service)


@pytest.fixture(scope="session")
def person(tmp_path_factory, worker_id):
    return built_once(tmp_path_factory, worker_id, "person", one_person)
