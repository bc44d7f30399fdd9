"""Whatever a stranger sends, the host sees a result or a `RuleError`."""

import random
from decimal import Decimal

import pytest
from fuzz import exercise
from fuzz.mutations import FUNCTIONS, WORDS, mutated
from generated.programs import make_program
from generated.trees import file_of
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang

SHIPPED = [path.read_text("utf-8") for path in exercise.SHIPPED]
ANY_TEXT = st.text(st.characters() | st.characters(categories=["Cs"]), max_size=40)
PHRASES = st.lists(st.sampled_from([*WORDS, *FUNCTIONS, "x", "\n", "\n  "]), max_size=12).map(
    " ".join
)
TYPES = {
    "a_whole": "whole from -5 to 5 = 0",
    "a_number": "number = 0",
    "a_flag": "flag = no",
    "a_text": 'text = ""',
    "some_dice": "dice = d4",
    "a_size": "size = small",
    "an_entry": "gear = cloak",
    "a_list": "list of whole = []",
    "a_grid": "list of list of number = []",
    "some_texts": "list of text = []",
    "a_per": "whole per size = 0",
    "by_entry": "dice per gear = 0",
    "a_die": "dice of size = die(size)",
}
ROLLS = {
    "total": "roll(2d4 + 1)",
    "faces": "rolls(2d4)",
    "lucky": "chance(a_number)",
    "place": "roll(a_die)",
    "share": "roll(die([1 / 2, 1]))",
    "word": 'roll(die(["a", "b then c"]))',
    "item": "roll(die(gear))",
    "inner": "roll(die([d4, d6]))",
    "row": "roll(die([[1], [1, 2]]))",
}
HOST = rulelang.loads(
    "\n".join(
        [
            "choice size: small, large",
            "kind gear:\n  soak: whole from 0\n  share = 1 / soak\n  spare: list of gear = []",
            "gear cloak:\n  soak = 1",
            *(f"option set_{name}: {written}" for name, written in TYPES.items()),
            "procedure attack:\n  output out = 0\n  until a_whole > 0",
            *(f"  track {name}: {written}" for name, written in TYPES.items()),
            "  step act:\n    out = roll(some_dice) + rank(an_entry) + roll(by_entry[an_entry])",
            *(
                f"    {name} = {roll}\n    stop when {name} != {name}"
                for name, roll in ROLLS.items()
            ),
        ]
    ),
    limits=exercise.LIMITS,
)
NAMES = st.sampled_from(["small", "large", "cloak", "soak", "share", "spare", "name", "a", "d4"])
VALUES = st.recursive(
    st.one_of(
        st.integers(-2, 9),
        st.integers(),
        st.booleans(),
        st.floats(),
        st.fractions(),
        st.decimals(),
        st.sampled_from([None, b"1", 1j, object(), Decimal("sNaN"), range(3), {1}]),
        st.just(5000).map(lambda digits: 10**digits),
        NAMES,
        st.sampled_from(WORDS),
        PHRASES,
        ANY_TEXT,
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(NAMES | st.none(), inner, max_size=3)
    ),
    max_leaves=5,
)


def try_text(text):
    if rules := exercise.load(text):
        exercise.ask_everything(rules)
    return rules is not None


@settings(max_examples=150)
@given(ANY_TEXT | PHRASES, st.sampled_from(["", "define x = ", "table t:\n  | 1 | x |\n  | 1 | "]))
def test_any_text_loads_or_is_reported(text, start):
    try_text(start + text)


@settings(max_examples=40)
@given(st.sampled_from(SHIPPED), st.data())
def test_any_splice_of_a_shipped_file_loads_or_is_reported(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 30))
    exercise.load(text[:start] + data.draw(ANY_TEXT | PHRASES) + text[end:])


def test_a_mutated_file_that_loads_never_fails_in_python():
    rng = random.Random(1)
    generated = [file_of(make_program(seed, fight=seed % 2)) for seed in range(20)]
    texts = [text for text in SHIPPED + generated if len(text) < 2000]
    loaded = [try_text(mutated(rng.choice(texts), rng)) for _ in range(250)]
    assert 15 <= sum(loaded) < len(loaded)


@settings(max_examples=200)
@given(st.sampled_from(list(TYPES)) | ANY_TEXT, VALUES)
def test_any_input_or_option_is_taken_or_reported(name, value):
    exercise.run(HOST.default, {name: value})
    with exercise.only_rule_errors():
        assert HOST.with_options({f"set_{name}": value}).options


@settings(max_examples=150)
@given(st.sampled_from(list(ROLLS)) | ANY_TEXT, VALUES)
def test_any_fixed_roll_is_taken_or_reported(name, value):
    exercise.run(HOST.default, rolled={name: value})
    with exercise.only_rule_errors():
        assert sum(HOST.default.odds(of="out", rolled={name: value})["out"].values()) == 1


@pytest.mark.parametrize("value", [5, "hp=3", [("a_whole", 1)], {1: 2}, object()])
def test_inputs_that_are_no_mapping_of_names_are_reported(value):
    for ask in (HOST.default.resolve, HOST.default.explain, HOST.default.odds, HOST.default.fight):
        for arguments in ({"inputs": value}, {"rolled": value}):
            with pytest.raises(rulelang.RuleError, match="must be a mapping"):
                ask(**arguments)
