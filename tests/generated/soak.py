"""Compares rulelang with the naive evaluator on many programs, and shrinks any that differ.

From the `tests` folder: python -m generated.soak FIRST_SEED COUNT
"""

import sys
from collections import Counter
from contextlib import suppress

from generated import naive_dice
from generated.compare import check, check_seed, described
from generated.trees import file_of, parts_of, statements_in

import rulelang

_MOST_SHOWN = 4


def kind_of(error):
    words = getattr(error, "what", None) or str(error)
    return type(error).__name__, "".join(filter(str.isalpha, words.split("[")[0][:40]))


def shrink(program, question, kind):
    """Drops each part, and simplifies each expression, for as long as the difference stays."""

    def still_differs():
        try:
            rules = rulelang.loads(file_of(program))
        except Exception:
            return False
        try:
            check(program, rules, question, Counter())
        except Exception as error:
            return kind_of(error) == kind
        return False

    text = None
    while text != (text := described(program, question)):
        for parts in _collections(program, question):
            _drop_from(parts, still_differs)
        for procedure in program.procedures.values():
            blocks = [*procedure.steps.values(), *(each.body for each in procedure.modifiers)]
            for node in (*procedure.ports, *(s for block in blocks for s in statements_in(block))):
                _simplify(node, still_differs)
    return text


def _collections(program, question):
    yield from (question.inputs, question.options, question.rolled, program.procedures)
    yield from (program.formulas, program.tables, program.options, *question.subsets)
    for procedure in list(program.procedures.values()):
        yield from (procedure.steps, procedure.modifiers, procedure.ports, procedure.untils)
        for body in procedure.steps.values():
            yield body
            for statement in statements_in(body):
                yield from (getattr(statement, side, []) for side in ("body", "otherwise"))


def _drop_from(parts, still_differs):
    for key in reversed(list(parts) if isinstance(parts, dict) else range(len(parts))):
        before = parts.copy()
        del parts[key]
        if not still_differs():
            parts.clear()
            (parts.update if isinstance(parts, dict) else parts.extend)(before)


def _simplify(node, still_differs):
    for name in ("when", "value", "test", "over", "default"):
        if before := getattr(node, name, None):
            simple = [("literal", 1, "1"), ("literal", True, "yes")] * (before[0] != "literal")
            for smaller in (None, *simple, *list(parts_of(before))[1:]):
                setattr(node, name, smaller)
                if still_differs():
                    break
            else:
                setattr(node, name, before)


def main(first, count):
    tally, kinds = Counter(), Counter()
    with suppress(KeyboardInterrupt):
        for seed in range(first, first + count):
            naive_dice.forget()
            tally["programs"] += 1
            if seed % 1000 == 0:
                print(dict(tally), flush=True)
            try:
                tally += check_seed(seed)
            except Exception as error:
                kinds[kind := kind_of(error)] += 1
                print(f"--- seed {seed}: {kind}", flush=True)
                if kinds[kind] <= _MOST_SHOWN:
                    print(error)
                    print(shrink(*error.case, kind) if hasattr(error, "case") else "", flush=True)
    print(dict(tally), dict(kinds), sep="\n")
    return bool(kinds)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
