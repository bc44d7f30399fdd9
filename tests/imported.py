"""Imports a table, and reads the values back out of the loaded rules."""

import pytest

import rulelang
from rulelang.diagnostics import Source
from rulelang.engine.values import export
from rulelang.importing.importer import import_table
from rulelang.importing.job import Options
from rulelang.limits import Limits
from rulelang.syntax.style.formatter import format_source


def plain(value):
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    is_dice = type(value).__module__.startswith("rulelang.dice")
    return str(value) if is_dice else value


class imported:
    """`into` is the text of `base.rules`."""

    def __init__(self, table, /, into=None, limits=None, **options):
        if "lookup" not in options and not into:
            options.setdefault("kind", "thing")
        base = into and rulelang.loads(into, name="base.rules")
        result = import_table("table", table, Options(**options), limits or Limits(), base)
        self.text, self.guesses = result.text, " ".join(result.guesses)
        assert format_source(Source("", self.text)) == self.text
        self.resolver = {"./base.rules": into}.get
        self.rules = rulelang.loads(self.text, resolver=self.resolver)

    def entries(self, kind="thing"):
        found = self.rules.program.kinds[kind]
        return {
            member.spelling: {
                key: plain(export(self.rules.instance.values[constant], slot.type))
                for (key, slot), constant in zip(found.fields.items(), constants, strict=True)
            }
            for member, constants in zip(found.type.members, found.entries, strict=True)
        }

    def columns(self, kind="thing"):
        rows = list(self.entries(kind).values())
        return {key: [row[key] for row in rows] for key in rows[0]}

    def value(self, formula):
        text = f"{self.text}\nprocedure probe:\n  output x = {formula}\n"
        return plain(rulelang.loads(text, resolver=self.resolver)["probe"].resolve()["x"])


def refusal(table, /, **options):
    with pytest.raises(rulelang.RuleError) as error:
        imported(table, **options)
    return error.value.diagnostics[0]
