"""JSON Schema for a procedure's inputs and for a ruleset's options."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from rulelang.engine.instance.instance import Instance
from rulelang.engine.values import bulk, export, to_json
from rulelang.limits import OverLimit
from rulelang.program.nodes import Const, Expr, Slot
from rulelang.program.types import Type

Schema = dict[str, Any]
#: A default that takes more characters than this is left out.
_LONGEST = 10_000
_FLOATS_ARE_WHOLE = 1 << 52


def slots_schema(
    instance: Instance, slots: Iterable[Slot], title: str, description: str = ""
) -> Schema:
    """It adds `x-type` (as an author writes it), `x-role`, and `x-labels` for spellings."""
    writer = _Writer(instance)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
    described = {"description": description} if description else {}
    found = schema | described | writer.record(slots)
    kinds: dict[str, Schema] = {}
    for name in writer.kinds:  # grows as fields name other kinds
        kinds[name] = writer.record(instance.program.kinds[name].fields.values())
        kinds[name]["properties"].setdefault("name", {"type": "string"})
    return found | ({"$defs": kinds} if kinds else {})


class _Writer:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.kinds: list[str] = []
        self._names = 0

    def record(self, slots: Iterable[Slot]) -> Schema:
        slots = list(slots)
        return {
            "type": "object",
            "properties": {slot.key: self._slot(slot) for slot in slots},
            "required": [slot.key for slot in slots if not slot.default],
            "additionalProperties": False,
        }

    def _slot(self, slot: Slot) -> Schema:
        bounds = {
            word: _nearest_within(bound.value, inward, slot.type.leaf.form == "whole")
            for word, inward, end in (("minimum", 1, slot.low), ("maximum", -1, slot.high))
            if (bound := self._fixed(end))
        }
        try:
            schema = {"title": slot.name.spelling, **self._type(slot.type, bounds)}
        except OverLimit as fault:
            raise fault.at(slot.name.span) from None
        if slot.description:
            schema["description"] = slot.description
        if (default := self._fixed(slot.default)) and bulk(default.value, _LONGEST) <= _LONGEST:
            schema["default"] = to_json(export(default.value, slot.type))
        return schema | {"x-type": str(slot.type), "x-role": slot.role}

    def _fixed(self, expr: Expr | None) -> Const | None:
        """Its value, unless that depends on other inputs."""
        folded = expr and self.instance.fold(expr)
        return folded if isinstance(folded, Const) and folded.value is not None else None

    def _type(self, found: Type, bounds: Schema) -> Schema:
        longest = self.instance.limits.list_length
        if found.form == "list":
            return {"type": "array", "items": self._type(found.inner, bounds), "maxItems": longest}
        if found.form == "text":
            return {"type": "string", "maxLength": longest}
        self._names += len((found.keys or found).members)
        self.instance.limits.check("expansion", self._names)
        if found.keys:
            each, keys = self._type(found.inner, bounds), list(found.keys.positions)
            named = {"type": "object", "propertyNames": {"enum": keys}, "required": keys}
            # One value can stand for them all. Repeating a whole `per` here would double the
            # schema at each level, so only its innermost value is offered.
            one = each["anyOf"][-1] if found.inner.keys else each
            return {"anyOf": [named | {"additionalProperties": each}, one]}
        if found.is_named:
            names = {"enum": list(found.positions), "x-labels": [m.spelling for m in found.members]}
            if found.form == "choice":
                return {"type": "string", **names}
            if found.name not in self.kinds:
                self.kinds.append(found.name)
            return {"anyOf": [{"type": "string", **names}, {"$ref": f"#/$defs/{found.name}"}]}
        json_types = {
            "whole": "integer",
            "number": ["number", "string"],
            "flag": "boolean",
            "dice": ["string", "integer"] if found.item and found.item.is_numeric else "string",
        }
        return {"type": json_types[found.form], **bounds}


def _nearest_within(bound: int | Fraction, inward: int, is_whole: bool) -> int | float:
    """The JSON number at a bound, or else the first one past it towards `inward`, 1 or -1."""
    if is_whole or bound.denominator == 1 or max(bound, -bound) >= _FLOATS_ARE_WHOLE:
        return inward * math.ceil(inward * bound)
    near = float(bound)
    while inward * (Fraction(repr(near)) - bound) < 0:  # a float counts as what it prints as
        near = math.nextafter(near, inward * math.inf)
    return near
