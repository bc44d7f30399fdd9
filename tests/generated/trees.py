"""The generator's own tree, and how it is written as a rule file. It shares nothing with rulelang.

An expression is a tuple that starts with its form:

    ("literal", value, text)        ("name", name)              ("if", test, yes, no)
    ("binary", sign, left, right)   ("not", a)                  ("negative", a)
    ("call", function, *arguments)  ("list", *items)            ("per", *items)
    ("item", list, position)        ("member", per, member)     ("field", entry, name)
    ("build", item, *(name or None, list or test))              ("named", name, argument)
    ("draw", function, argument, type, serial number)
    ("invoke", procedure, field or None, serial number, *(input, argument))
    ("decide", chooser, options or None, usually), which is all of an assignment's value
"""

import re
from dataclasses import dataclass, field

SIZES = ("small", "medium", "large")
WRITTEN_TYPES = {
    "pool": "dice",
    "wholes": "list of whole",
    "numbers": "list of number",
    "flags": "list of flag",
    "sizes": "list of size",
    "grid": "list of list of whole",
    "per": "whole per size",
}
#: A line whose result is never read is a mistake unless it says so, and such lines need testing.
_KEPT = "for the record"
_LOOSEST_FIRST = (["or"], ["and"], [], ["==", "!=", "<", "<=", ">", ">=", "is", "is not", "in"])
_LEVELS = {sign: level for level, signs in enumerate(_LOOSEST_FIRST, 1) for sign in signs}
_LEVELS |= {"not in": 4, "to": 5, "+": 6, "-": 6, "*": 7, "/": 7}


@dataclass
class Assign:
    name: str
    sign: str
    value: tuple
    when: tuple | None = None
    type: str | None = None
    #: `("item", position)` or `("member", member)`
    place: tuple | None = None


@dataclass
class If:
    test: tuple
    body: list
    otherwise: list


@dataclass
class Loop:
    #: None for `repeat`.
    name: str | None
    over: tuple
    body: list


@dataclass
class Stop:
    when: tuple | None


@dataclass
class Require:
    test: tuple
    when: tuple | None


@dataclass
class Modifier:
    name: str
    body: list
    #: Such as `("after", "step1")`.
    place: tuple | None = None
    group: str | None = None


@dataclass
class Slot:
    role: str
    name: str
    type: str
    default: tuple | None
    low: tuple | None = None
    high: tuple | None = None


@dataclass
class Procedure:
    name: str
    ports: list = field(default_factory=list)
    #: Each ending's label, to its condition.
    untils: dict = field(default_factory=dict)
    modifiers: list = field(default_factory=list)
    steps: dict = field(default_factory=dict)

    def with_role(self, *roles):
        return [port for port in self.ports if port.role in roles]


@dataclass
class Formula:
    #: Each name, to its type. None for a constant.
    parameters: dict | None
    type: str
    body: tuple


@dataclass
class Table:
    #: The `size` of each column, or None for a single one.
    columns: tuple | None
    #: `(key, cells)`. A key is `(low, high or None)`, a member's name, or "else".
    rows: list


@dataclass
class Program:
    options: list = field(default_factory=list)
    #: The fields of the kind `gear`.
    fields: list = field(default_factory=list)
    #: Each entry's name, to what it is `like` and its written fields.
    entries: dict = field(default_factory=dict)
    tables: dict = field(default_factory=dict)
    formulas: dict = field(default_factory=dict)
    #: Each comes after those that it calls. The last is `main`.
    procedures: dict = field(default_factory=dict)


def statements_in(body):
    for statement in body:
        yield statement
        yield from statements_in(getattr(statement, "body", ()))
        yield from statements_in(getattr(statement, "otherwise", ()))


def assignments_in(procedure):
    every = (each for body in procedure.steps.values() for each in statements_in(body))
    return [statement for statement in every if isinstance(statement, Assign)]


def parts_of(expression):
    """The expression and every tuple inside it."""
    yield expression
    if expression[0] != "literal":
        for part in expression:
            if isinstance(part, tuple):
                yield from parts_of(part)


def text_of(expression, loosest=0):
    """Brackets go only where they are needed, so that precedence is tested too."""
    level, text = _written(expression)
    return f"({text})" if level < loosest else text


def _listed(items):
    return ", ".join(map(text_of, items))


def _passed(expression):
    """A track that a call changes must be updated from it, unless the call gets a copy."""
    is_place = expression[0] in ("name", "item", "member")
    return f"copy_of({text_of(expression)})" if is_place else text_of(expression)


def _written(expression):
    match expression:
        case ("literal", _, text):
            return 8 if text[0] == "-" else 9, text
        case ("name", name):
            return 9, name
        case ("if", test, yes, no):
            return 0, f"if {text_of(test, 1)} then {text_of(yes, 1)} else {text_of(no)}"
        case ("binary", sign, left, right):
            level = _LEVELS[sign]
            first = text_of(left, level + (level in (4, 5)))
            return level, f"{first} {sign} {text_of(right, level + 1)}"
        case ("not", operand):
            return 3, f"not {text_of(operand, 3)}"
        case ("negative", operand):
            return 8, f"-{text_of(operand, 9)}"
        case ("call", function, *arguments):
            return 9, f"{function}({_listed(arguments)})"
        case ("named", name, argument):
            return 9, f"{name} = {text_of(argument)}"
        case ("draw", function, argument, _, _):
            return 9, f"{function}({text_of(argument)})"
        case ("list", *items):
            return 9, f"[{_listed(items)}]"
        case ("per", *items):
            pairs = [f"{size} = {text_of(item)}" for size, item in zip(SIZES, items, strict=True)]
            return 9, f"[{', '.join(pairs)}]"
        case ("item" | "member", owner, position):
            return 9, f"{text_of(owner, 9)}[{text_of(position)}]"
        case ("field", owner, name):
            return 9, f"{text_of(owner, 9)}.{name}"
        case ("build", item, *clauses):
            words = (f"{f'for {n} in' if n else 'if'} {text_of(e, 1)}" for n, e in clauses)
            return 9, f"[{text_of(item)} {' '.join(words)}]"
        case ("invoke", procedure, picked, _, *arguments):
            passed = ", ".join(f"{name} = {_passed(value)}" for name, value in arguments)
            return 9, f"{procedure}({passed})" + (f".{picked}" if picked else "")
    raise ValueError(expression)


def file_of(program):
    lines = [f"choice size: {', '.join(SIZES)}", *map(_slot, program.options)]
    if program.entries:
        lines += ["kind gear:", *_indented(map(_slot, program.fields)), *_entries(program)]
    for name, table in program.tables.items():
        rows = [[_key(key), *map(_cell, cells)] for key, cells in table.rows]
        lines += [f"table {name}:", *_rows([["key", *(table.columns or ["value"])], *rows])]
    for name, formula in program.formulas.items():
        typed = [n if t == "whole" else _typed(n, t) for n, t in (formula.parameters or {}).items()]
        head = f"{name}({', '.join(typed)})" if typed else name
        lines.append(f"define {_typed(head, formula.type)} = {text_of(formula.body)}")
    for procedure in reversed(program.procedures.values()):
        lines += _procedure(procedure)
    return "\n".join(lines) + "\n"


def _indented(lines):
    return [f"  {line}" for line in lines]


def _typed(name, type):
    return f"{name}: {WRITTEN_TYPES.get(type, type)}" if type else name


def _slot(slot):
    words = {"from": slot.low, "to": slot.high}
    bounds = "".join(f" {word} {text_of(end, 6)}" for word, end in words.items() if end)
    default = f" = {text_of(slot.default)}" if slot.default else ""
    return f"{slot.role} {_typed(slot.name, slot.type)}{bounds}{default}".strip()


def _rows(rows):
    return [f"  | {' | '.join(row)} |" for row in rows]


def _cell(expression):
    """Without brackets, `1 + 2` would be a book's notation."""
    return text_of(expression, 8)


def _key(key):
    if isinstance(key, str):
        return key
    low, high = key
    return f"{low}+" if high is None else str(low) if low == high else f"{low}-{high}"


def _entries(program):
    names = [slot.name for slot in program.fields]
    rows, blocks = [["name", *names]], []
    for name, (like, written) in program.entries.items():
        if like:
            blocks.append(f"gear {name} like {like}:")
            blocks += _indented(f"{key} = {text_of(value)}" for key, value in written.items())
        else:
            rows.append([name, *(_cell(written[n]) if n in written else "" for n in names)])
    return ["gear:", *_rows(rows), *blocks]


def _procedure(procedure):
    timing = {"input": " each round"} if procedure.untils else {}
    lines = [
        _slot(port) + timing.get(port.role, "") * bool(port.default) for port in procedure.ports
    ]
    lines += [f'until {text_of(test)} "{label}"' for label, test in procedure.untils.items()]
    for modifier in procedure.modifiers:
        group = ("as", modifier.group) if modifier.group else ()
        head = " ".join(["modifier", modifier.name, *group, *(modifier.place or ())])
        lines += [
            f"{head}:",
            *(_copying_outputs(line, procedure) for line in _block(modifier.body)),
        ]
    for name, body in procedure.steps.items():
        lines += [f"step {name}:", *_block(body)]
    lines = [f"procedure {procedure.name}:", *_indented(lines)]
    # A value that nothing reads is a mistake, but an example counts, so dead values can be tested.
    read = {port.name: None for port in procedure.with_role("input")}
    for statement in assignments_in(procedure):
        is_call = statement.value[0] == "invoke" and not statement.value[2]
        read[f"{statement.name}.out0" if is_call else statement.name] = None
    if read:
        lines.append(f'example "Reads every value" of {procedure.name}:')
        lines += _indented(f"expect {name} == {name}" for name in read)
    return lines


def _copying_outputs(line, procedure):
    """A modifier may read an output that still has its default only if it says so."""
    for port in procedure.with_role("output"):
        line = re.sub(rf"(?<!^  )(?<![.\w]){port.name}\b", r"copy_of(\g<0>)", line)
    return line


def _block(body):
    return _indented(line for statement in body for line in _statement(statement))


def _statement(statement):
    when = f" when {text_of(statement.when)}" if getattr(statement, "when", None) else ""
    match statement:
        case Assign(name, _, ("decide", chooser, options, usual)):
            offered = f" from {text_of(options)}" if options else ""
            return [f"{chooser} chooses {name}{offered} usually {text_of(usual)}{when}"]
        case Assign(name, sign, value, _, type, place):
            position = f"[{text_of(place[1])}]" if place else ""
            return [f"{_typed(name + position, type)} {sign} {text_of(value)}{when} {_KEPT}"]
        case If(test, body, otherwise):
            lines = [f"if {text_of(test, 1)}:", *_block(body)]
            if len(otherwise) == 1 and isinstance(otherwise[0], If):
                first, *rest = _statement(otherwise[0])
                return [*lines, f"else {first}", *rest]
            return [*lines, "else:", *_block(otherwise)] if otherwise else lines
        case Loop(None, over, body):
            return [f"repeat {text_of(over)} times:", *_block(body)]
        case Loop(name, over, body):
            return [f"for each {name} in {text_of(over)}:", *_block(body)]
        case Require(test):
            return [f'require {text_of(test, 1)} else "No."{when}']
    return [f"stop{when}"]
