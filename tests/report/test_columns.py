from click import unstyle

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
