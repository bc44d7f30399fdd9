from click import unstyle
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from rulelang.analysis.balance.figures import Figure
from rulelang.report.document.blocks import Section, Table
from rulelang.report.document.columns import header_lines, row_lines, split
from rulelang.report.document.text import as_text


def test_each_part_repeats_the_naming_columns_and_fills_its_room():
    # 4, 3 and 3 with two gaps of 2 make 14. The column of 20 fits nowhere, and stands alone.
    parts = split([4, 3, 3, 20, 1], naming=1, room=14)
    assert [list(part) for part in parts] == [[0, 1, 2], [0, 3], [0, 4]]


def test_cells_hang_from_the_top_and_headings_stand_at_the_bottom():
    cells, widths = [["鎧"], ["a", "bb"]], {0: 3, 5: 2}
    assert list(row_lines(cells, widths, right={5})) == ["鎧    a", "     bb"]
    assert header_lines(cells, widths, right={5}) == ["      a", "鎧   bb"]


def test_many_naming_columns_still_fit():
    table = Table([*"abcdef", "figure"], [["word " * 4] * 6 + ["1.00"]], frozenset({6}), naming=6)
    lines = unstyle(as_text(Section("", [table]), 60)).splitlines()
    assert max(map(len, lines)) <= 60
    assert "".join(lines).count("word") == 24


LABELS = st.text("ab鎧 ,", max_size=60)
FIGURES = (st.integers(0, 9999) | st.just("[head = 5, left_arm = 5, chest = 1]")).map(Figure)


@given(st.data(), st.integers(1, 3), st.integers(1, 6), st.integers(40, 100))
def test_a_table_of_figures_fits_and_loses_none(data, naming, figures, width):
    header = data.draw(st.tuples(*[LABELS] * (naming + figures)))
    row = st.tuples(*[LABELS] * naming, *[FIGURES] * figures)
    rows = data.draw(st.lists(row, min_size=1, max_size=3))
    table = Table(header, rows, naming=naming, bars=naming)
    text = unstyle(as_text(Section("", [table], "answer"), width))
    assert max(map(cell_len, text.splitlines())) <= width
    numbers = {
        str(cell.value) for row in rows for cell in row[naming:] if cell.value != str(cell.value)
    }
    assert numbers <= set(text.split())
