"""The two places where parsing takes a shortcut past Lark."""

import random

import lark
import pytest

from rulelang import Limits, RuleError, shipped
from rulelang.diagnostics import Source, Span
from rulelang.syntax import tree
from rulelang.syntax.grammar import lark_parser
from rulelang.syntax.lexer import Allowance, tokenize
from rulelang.syntax.parsing.parser import parse

FRAGMENTS = [
    *'dDfF%!kKhl019.,=<>+-*/()[]|#"“„”\\ \t\n\r_:≠≤×é\u0301\ufeff\u00a0½\x00',
    *("if", "IF", "step", "Or", "order", "d6", "as", "-=", "*=", "==", "!=", "2d6kh3"),
]


def test_tokens_are_those_of_larks_own_lexer():
    reference = lark.Lark(
        (shipped.GRAMMAR / "rules.lark").read_text("utf-8"),
        parser="lalr",
        lexer="basic",
        start=lark_parser().options.start,
    )
    rng = random.Random(1)
    for _ in range(3000):
        text = "".join(rng.choices(FRAGMENTS, k=12))
        ours = tokenize(Span(Source("", text), 0, len(text)), Allowance(Limits()))
        theirs = [(token.type, token.value) for token in reference.lex(text)]
        assert [(token.type, token.span.text) for token in ours] == theirs


@pytest.mark.parametrize(
    "text",
    [
        "define y = " + " + ".join(["x"] * 5000),
        "define y = " + "[" * 3000 + "]" * 3000,
        "define y = " + "-" * 3000 + "x",
        "table t:\n  | a | " + "- " * 3000 + "x |",
        "procedure p:\n  step s:\n    if x: stop\n" + "    else if x: stop\n" * 3000,
    ],
    ids=["sum", "lists", "signs", "cell", "else-if"],
)
def test_a_very_tall_tree_is_refused_before_it_is_built(text, monkeypatch):
    built = []
    for node in (tree.Binary, tree.Unary, tree.Collection, tree.If):

        def counting(self, *parts, build=node.__init__):
            built.append(None)
            build(self, *parts)

        monkeypatch.setattr(node, "__init__", counting)
    with pytest.raises(RuleError) as caught:
        parse(Source("tall.rules", text))
    assert caught.value.limit == "depth"
    assert caught.value.diagnostics[0].line
    assert 100 < len(built) < 300
