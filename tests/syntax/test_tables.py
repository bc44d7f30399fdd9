"""The parser's tables ship ready made. After changing `rules.lark`, write them again:

REFRESH_SNAPSHOTS=1 python -m pytest tests/syntax/test_tables.py
"""

import json
import os

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from rulelang.shipped import GRAMMAR
from rulelang.syntax.grammar import TABLES, build_parser, lark_parser, stamp_of

TEXT = (GRAMMAR / "rules.lark").read_text("utf-8")


def actions(parser):
    """The tables, with states numbered as they are reached, since Lark numbers them by chance."""
    table = parser.parser.parser.parser.parse_table
    states = [table.start_states[start] for start in sorted(table.start_states)]
    for state in states:
        for symbol, (_, then) in sorted(table.states[state].items()):
            if isinstance(then, int) and then not in states:
                states.append(then)
            yield symbol, states.index(then) if isinstance(then, int) else (then, then.alias)


def test_the_shipped_tables_are_the_grammars():
    built = build_parser(TEXT)
    if os.environ.get("REFRESH_SNAPSHOTS") and stamp_of(TEXT) not in TABLES.read_text("utf-8"):
        data, memo = built.memo_serialize([TerminalDef, Rule])
        saved = {"stamp": stamp_of(TEXT), "data": data, "memo": memo}
        text = json.dumps(saved, separators=(",", ":"), default=lambda code: None)
        TABLES.write_text(f"{text}\n", "utf-8")
    stamp = json.loads(TABLES.read_text("utf-8"))["stamp"]
    assert stamp.split(",")[0] == stamp_of(TEXT).split(",")[0]
    loaded = lark_parser.__wrapped__()
    assert (loaded.source_path == "<deserialized>") == stamp.endswith(f" {lark.__version__}")
    assert list(actions(loaded)) == list(actions(built))


def test_another_lark_builds_its_own_tables(monkeypatch):
    monkeypatch.setattr(lark, "__version__", "1.0.0")
    assert lark_parser.__wrapped__().source_path != "<deserialized>"
