"""Workbooks, whose cells hold values and formats where other files hold text."""

import io
import zipfile
from datetime import datetime
from fractions import Fraction as F

import pytest
from imported import imported, refusal
from openpyxl import Workbook

import rulelang


def book(*rows):
    made = Workbook()
    for row in rows:
        made.active.append(row)
    return made


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def with_sheet_edited(data, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(file, "w", 8) as after:
        for name in before.namelist():
            part = before.read(name)
            assert old in part or "sheet1" not in name
            after.writestr(name, part.replace(old, new) if "sheet1" in name else part)
    return file.getvalue()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([(0.1 + 0.2, "General"), (1.125, "0.0"), (1500, "#,##0")], [F(3, 10), F(9, 8), 1500]),
        ([(0.07, "0%"), (0.125, "0.0%")], [F(7, 100), F(1, 8)]),
        ([(2, '0 "gp"'), (5, "0\\ \\s\\p")], [2, F(1, 2)]),
        ([(9.5, "[$€-407] #,##0.00"), (-2, '#,##0 "€";[Red](#,##0 "€")')], [F(19, 2), -2]),
        ([(1 / 3, "# ?/?"), (2, "+0;-0")], [F(1, 3), 2]),
        ([(True, "General"), (False, "General")], [True, False]),
        ([(datetime(2024, 1, 6), "d-mmm"), ("2-16", "@")], ["2024-01-06", "2-16"]),
    ],
)
def test_a_cell_is_its_value_in_the_unit_that_it_shows(cells, values):
    made = book(["Name", "X"], *([f"N{n}", value] for n, (value, _) in enumerate(cells)))
    for row, (_, shown) in enumerate(cells, 2):
        made.active.cell(row, 2).number_format = shown
    assert imported(saved(made)).columns() == {"x": values}


def test_stored_numbers_are_the_same_under_either_decimal_mark():
    data = saved(book(["Name", "X"], ["Axe", 1.125], ["Bow", "2,5"]))
    assert imported(data, decimal="comma").columns() == {"x": [F(9, 8), F(5, 2)]}


def test_merged_cells_titles_and_several_sheets():
    made = book(["Arms"], [], ["Name", "Hands", "Cost"], ["Épée", 1, 5], ["Club", None, 1])
    made.active.title = "Melee"
    made.active.merge_cells("A1:C1")
    made.active.merge_cells("B4:B5")
    for title, state in (("Bows", "visible"), ("Scratch", "hidden")):
        sheet = made.create_sheet(title)
        sheet.sheet_state = state
        sheet.append(["Name", "Hands", "Cost"])
        sheet.append([title[:3], 2, 9])
    found = imported(saved(made))
    assert found.columns() == {
        "group": ["melee", "melee", "bows"],
        "hands": [1, 1, 2],
        "cost": [5, 1, 9],
    }
    assert list(imported(saved(made), table="bows").entries()) == ["Bow"]


def test_a_formula_gives_its_saved_value_and_never_nothing():
    data = saved(book(["Name", "X"], ["Axe", "=2+3"]))
    assert "B2" in refusal(data).message
    worked_out = with_sheet_edited(data, b"</f><v />", b"</f><v>5</v>")
    assert imported(worked_out).columns() == {"x": [5]}


def test_a_mistake_is_located_by_sheet_and_row():
    found = refusal(saved(book(["Name", "X"], ["Axe", 1], [], ["Axe", 2])))
    assert (found.file, found.line) == ("table[Sheet]", 4)


@pytest.mark.parametrize(
    "extra",
    [
        b" " * 20_000_000 + b"</sheetData>",
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>',
    ],
    ids=["packed", "far corner"],
)
def test_a_small_file_that_unpacks_to_too_much_is_refused(extra):
    data = with_sheet_edited(saved(book(["Name", "X"], ["Axe", 1])), b"</sheetData>", extra)
    with pytest.raises(rulelang.LimitError):
        imported(data)


def test_an_empty_row_at_the_very_bottom_costs_nothing():
    bottom = b'<row r="1048576" ht="12.8"/></sheetData>'
    data = with_sheet_edited(saved(book(["Name", "X"], ["Axe", 1])), b"</sheetData>", bottom)
    assert imported(data).columns() == {"x": [1]}


def test_what_is_no_xlsx_says_how_to_save_it():
    for data in (saved(book(["Name"]))[:200], b"\xd0\xcf\x11\xe0 an old workbook"):
        assert "as CSV" in refusal(data).hint


def test_a_row_that_ends_early_has_not_slipped():
    rows = [["Name", "Cost", "Load"], *([f"N{n}", n, 1] for n in range(6)), ["Rope", 3]]
    assert "slipped" not in imported(saved(book(*rows))).guesses


def test_a_column_with_no_heading_is_kept():
    data = saved(book(["Name", "Cost"], ["Axe", 3, 7], ["Bow", 4, 8]))
    assert imported(data).columns() == {"cost": [3, 4], "column_3": [7, 8]}
