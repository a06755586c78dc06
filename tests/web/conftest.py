import pytest

from tests.web.unit import make_unit


@pytest.fixture
def unit(tmp_path):
    return make_unit(tmp_path)
