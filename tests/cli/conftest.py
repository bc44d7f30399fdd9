import pytest


@pytest.fixture
def files(request, tmp_path, monkeypatch):
    """An 80-column terminal, in a folder that has the test module's `FILES`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name, text in request.module.FILES.items():
        (tmp_path / f"{name}.rules").write_text(text, "utf-8")
