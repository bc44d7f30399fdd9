from pathlib import Path

import pytest

import rulelang


@pytest.fixture(scope="session")
def dented():
    return rulelang.load(Path(__file__).parents[1] / "examples" / "dented-armor.rules")
