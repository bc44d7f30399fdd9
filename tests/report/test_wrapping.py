from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from rulelang.report.document.wrapping import wrap


@given(st.text("ab鎧 ,", max_size=80), st.integers(6, 30), st.integers(0, 4), st.booleans())
def test_lines_fit_and_lose_only_spaces(text, width, hang, is_list):
    lines = wrap(text, width, hang, is_list=is_list)
    assert max(map(cell_len, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_list_breaks_between_its_items():
    text = "head = 1, left arm = 2"
    assert wrap(text, 18, 2, is_list=True) == ["head = 1,", "  left arm = 2"]
    assert wrap(text, 18, 2) == ["head = 1, left arm", "  = 2"]


def test_an_exact_figure_is_never_cut():
    fraction = "1" * 20 + "/" + "3" * 20
    assert wrap(f"mean {fraction}, median 2", 12, is_list=True) == [f"mean {fraction}", "median 2"]
