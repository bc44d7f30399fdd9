import pytest

from rulelang.engine.games import play


@pytest.fixture
def in_arrays(monkeypatch):
    """Sends every fight in floats to the solver for large ones."""
    monkeypatch.setattr(play, "_FEW_SITUATIONS", 0)
