from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang.report.labels import abridged

LONG = "the same long start, " * 4


def test_short_labels_are_left_alone_and_a_long_one_keeps_its_start():
    assert abridged(["a", "b", "a", "x" * 30], 10) == ["a", "b", "a", "xxxxxxx..."]


def test_what_differs_is_kept_wherever_it_is():
    labels = [f"{LONG}{a}{LONG}{b}{LONG}" for a in ("<1>", "<2>") for b in ("<3>", "<4>")]
    found = abridged(labels, 60)
    assert [[n for n in "1234" if n in text] for text in found] == [
        [a, b] for a in "12" for b in "34"
    ]


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from([LONG, "a", "b", "\x1b", "\x07"]), max_size=6).map("".join)),
    st.integers(8, 80),
)
def test_labels_fit_and_look_alike_only_if_they_are(labels, most):
    found = abridged(labels, most)
    assert all(len(text) <= most and text.isprintable() for text in found)
    assert len(set(found)) == len(set(labels)) == len(set(zip(found, labels, strict=True)))
