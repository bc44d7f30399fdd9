import rulelang
from rulelang.analysis.diff.compare import compare
from rulelang.report.diff.page import diff_document
from rulelang.report.document.markdown import as_markdown

HEAD = "procedure attack:\n  output taken = 0\n"


def page(old, new, show_all=False):
    document = diff_document(compare(rulelang.loads(old), rulelang.loads(new)), show_all=show_all)
    return as_markdown(document).replace("\\", "")


def test_steps_in_another_order_are_listed_both_ways():
    add, double = "  step add: taken += 1\n", "  step double: taken *= 2\n"
    found = page(HEAD + add + double, HEAD + double + add)
    assert "Reordered the steps of **attack**" in found
    assert "was: add, double" in found and "now: double, add" in found
    assert "2.00 -> 1.00" in found


def test_else_if_is_shown_as_it_is_written():
    old = HEAD + "  input n = 0\n  step hit:\n    if n > 1:\n      taken = 2\n"
    found = page(old, old + "    else if n > 0:\n      taken = 1\n")
    assert "+ else if n > 0:\n+   taken = 1\n" in found
    # The search's own sentence is all that is said of the defaults.
    assert "Results move with `n=1`" in found and found.count("defaults") == 1


def test_a_new_title_is_a_change_to_the_ruleset():
    found = page('ruleset "Ours"\n', 'ruleset "Theirs"\n')
    assert 'Changed the ruleset: title `"Ours"` -> `"Theirs"`' in found


def test_only_the_first_hundred_changes_are_listed_unless_all_are_asked_for():
    old, new = ("".join(f"define v{n} = {value}\n" for n in range(103)) for value in (1, 2))
    assert "And 3 more changes." in page(old, new) and "v102" not in page(old, new)
    assert "v102" in page(old, new, show_all=True)


def test_only_the_first_25_details_of_a_change_are_listed_unless_all_are_asked_for():
    old, new = (
        "table luck:\n  | roll | bonus |\n" + "".join(f"  | {n} | {value} |\n" for n in range(27))
        for value in (1, 2)
    )
    assert "And 2 more." in page(old, new) and "row 26" not in page(old, new)
    assert "row 26" in page(old, new, show_all=True)


def test_combinations_that_both_sides_refuse_are_counted():
    old = (
        HEAD
        + '  input wet: flag\n  step hit:\n    require not wet else "Too wet."\n    taken = 1\n'
    )
    assert "Both sides refuse 1 combination." in page(old, old.replace("taken = 1", "taken = 2"))


def test_a_move_too_small_to_write_says_which_way_it_goes():
    old = HEAD.replace("taken = 0", "taken: number = 0") + "  step hit: taken = 1\n"
    assert "1.00000000 -> a trace more" in page(
        old, old.replace("= 1\n", "= 1 + 1 / 10000000000\n")
    )


def test_a_fight_of_the_same_mean_length_shows_the_round_that_moved_most():
    old = 'procedure attack:\n  track hp = 2\n  until hp <= 0 "down"\n  step hit: hp -= 1\n'
    # Always two rounds; then an even chance each round, which also takes two on average.
    found = page(old, old.replace("hp -= 1", "hp -= 2 when roll(d2) == 1"))
    assert "chance to end on round 2 (same mean)" in found and "100% -> 25.00%" in found


def test_results_that_only_go_together_differently_are_named_together():
    old = HEAD + "  output other = 0\n  step hit:\n    taken = roll(d2)\n    other = taken\n"
    found = page(old, old.replace("other = taken", "other = 3 - taken"))
    assert "chance of taken = 1, other = 1 together" in found and "50.00% -> 0%" in found
