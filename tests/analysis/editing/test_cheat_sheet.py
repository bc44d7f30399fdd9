import rulelang
from rulelang.analysis.editing.cheat_sheet import cheat_sheet
from rulelang.analysis.examples import run_examples
from rulelang.check.expressions.functions import BUILT_IN
from rulelang.syntax import glossary


def test_the_samples_are_rules_that_work():
    *parts, house_rule = (topic.sample for topic in cheat_sheet())
    rules = rulelang.loads("".join(parts))
    assert not rules.warnings and list(rules) == ["attack", "ambush"]
    assert [verdict.passed for verdict in run_examples(rules)] == [True]
    assert not rulelang.loads(house_rule).warnings


def test_every_word_that_starts_a_line_has_a_model_that_starts_with_it():
    starters = {word for words in glossary.STARTERS.values() for word in words}
    assert {shape.split()[0].rstrip(":") for shape in glossary.SHAPES.values()} == starters
    assert glossary.SHAPES.keys() == starters


def test_every_word_and_function_that_an_editor_knows_is_there():
    listed = {word.partition("(")[0] for topic in cheat_sheet() for word in topic.meanings}
    assert {*glossary.OWN_WORDS, *BUILT_IN} <= listed
