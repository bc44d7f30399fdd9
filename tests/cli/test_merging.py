"""The merge driver, against edits whose combined result is known."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang.cli.merging import merge_files
from rulelang.diagnostics import Source
from rulelang.syntax.style.formatter import format_source

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
CELLS = st.sampled_from(["", "-", "7", "2d6 + 1", '"a | b # c"', "a much longer text", "鎖帷子"])
NAMES, COLUMNS = ["Cloth", "Hide", "Mail", "Plate"], ["soak", "cost", "notes"]
BASE = {name: dict.fromkeys(COLUMNS, "1") for name in NAMES}


def written(*tables):
    """Two tables have one heading, and the second never changes."""
    blocks = (
        "armor:\n"
        + "".join(
            f"  |{'|'.join(row)}|\n"
            for row in (["name", *COLUMNS], *([name, *cells.values()] for name, cells in t.items()))
        )
        for t in (*tables, {"Scale": BASE["Mail"]})
    )
    return format_source(Source("t", "\n".join(blocks)))


def edited(edits):
    table = {name: dict(cells) for name, cells in BASE.items()}
    for (name, column), cell in edits.items():
        table.setdefault(name, dict.fromkeys(COLUMNS, ""))[column] = cell
    return table


def edits(new_row):
    places = st.tuples(st.sampled_from([*NAMES, new_row]), st.sampled_from(COLUMNS))
    return st.dictionaries(places, CELLS, max_size=4)


@settings(max_examples=80)
@given(edits("Ours"), edits("Theirs Is Long"))
def test_cells_merge_unless_both_sides_change_one_differently(ours, theirs):
    text, is_clean = merge_files(written(BASE), written(edited(ours)), written(edited(theirs)))
    assert is_clean == all(theirs.get(place, cell) == cell for place, cell in ours.items())
    if is_clean:
        assert text == written(edited(ours | theirs))
    else:
        assert all(cell in text for cell in (*ours.values(), *theirs.values()))


def renamed(name):
    """With no name, the row is deleted."""
    return written(
        {name if key == "Hide" else key: BASE[key] for key in NAMES if name or key != "Hide"}
    )


@pytest.mark.parametrize(("theirs", "is_clean"), [("Pelt", False), ("", False), ("Fur", True)])
def test_a_renamed_row_conflicts_with_another_name_or_a_deletion(theirs, is_clean):
    assert merge_files(written(BASE), renamed("Fur"), renamed(theirs))[1] == is_clean


def test_a_table_that_one_side_adds_is_not_taken_for_another():
    ours = written({"Robe": BASE["Mail"]}, BASE)
    changed = edited({("Mail", "cost"): "a much longer text"})
    assert merge_files(written(BASE), ours, written(changed)) == (
        written({"Robe": BASE["Mail"]}, changed),
        True,
    )
