"""Makes random well-typed programs, rich in the shapes that the engine has passes for."""

import random
from dataclasses import replace

from generated.expressions import Expressions
from generated.pieces import Scope, binary, call, literal, member, plain_dice
from generated.trees import (
    SIZES,
    WRITTEN_TYPES,
    Assign,
    Formula,
    If,
    Loop,
    Modifier,
    Procedure,
    Program,
    Require,
    Slot,
    Stop,
    Table,
)

_RESULTS = ("whole",) * 9 + ("number", "flag", "flag", "size", "wholes", "per", "text", "numbers")
_VALUES = (*_RESULTS, "dice", "pool", "flags", "sizes", "grid", "flag", "number")
_TRACKS = ("whole", "whole", "whole", "flag", "size", "per", "pool")


def make_program(seed, fight=False, writer=None):
    rng, program, writer = random.Random(seed), Program(), writer or Writer
    make = Expressions(rng, program)
    constants = _declare(make, program)
    for number in range(rng.choice((0, 0, 1, 1, 2))):
        program.procedures[f"helper{number}"] = writer(make, constants, f"helper{number}").write()
    program.procedures["main"] = writer(make, constants, "main", fight).write()
    return program


def _declare(make, program):
    """Options, formulas, a kind and tables. It gives the scope that they make."""
    rng, scope = make.rng, Scope()
    for number in range(rng.randint(0, 2)):
        type = rng.choice(("whole", "whole", "flag", "number", "size"))
        program.options.append(Slot("option", f"switch{number}", type, make.constant(type)))
        scope.names[f"switch{number}"] = type
    if make.sometimes(0.3):
        program.formulas["fixed"] = Formula(None, "whole", make.any("whole", scope))
        scope.names["fixed"] = "whole"
    if make.sometimes(0.35):
        _declare_data(make, program, scope)
    for number in range(rng.choice((0, 0, 1, 2))):
        parameters = {"first": "whole"} | ({"second": rng.choice(_VALUES)} if number else {})
        inner = replace(scope.including(**parameters), may_fail=True)
        type = rng.choice(("whole", "whole", "number", "flag", "dice", "wholes"))
        body = make.any(type, inner, rng.randint(1, 3))
        program.formulas[f"formula{number}"] = Formula(parameters, type, body)
    return scope


def _declare_data(make, program, scope):
    def cell(type="whole"):
        """Only the simplest, as a cell has no room for a list's commas to mean anything else."""
        if type == "whole" and make.sometimes(0.3):
            return binary("+", make.leaf(type, scope), make.constant(type))
        return make.constant(type)

    types = {"soak": "whole", "hurt": "dice", "share": "number", "fit": "size"}
    program.fields = [Slot("", name, type, None) for name, type in types.items()]
    bulk = make.any("whole", scope.including(soak="whole", share="number"))
    program.fields.append(Slot("", "bulk", "whole", bulk))
    for name, more in (("cloak", {}), ("mail", {"bulk": "whole"})):
        program.entries[name] = None, {key: cell(type) for key, type in (types | more).items()}
    program.entries["heirloom"] = make.rng.choice(("cloak", "mail")), {"soak": cell()}
    keys = [(-3, -1), (0, 0), (1, 2), make.rng.choice([(3, 4), (3, 90), (3, None), "else"])]
    program.tables = {
        "band": Table(None, [(key, [cell()]) for key in keys]),
        "cross": Table(SIZES, [(key, [cell() for _ in SIZES]) for key in keys]),
        "by_size": Table(None, [(size, [cell("pool")]) for size in SIZES]),
    }
    make.is_ready = True


class Writer:
    def __init__(self, make, constants, name, fight=False):
        self.make, self.rng, self.fight = make, make.rng, fight
        self.procedure = Procedure(name)
        self.scope = replace(constants.including(), may_fail=True)
        #: The values that a statement may change.
        self.settable = set()
        #: In a fight, the tracks: they must stay few, so that the naive solver can finish.
        self.kept_small = set()
        #: Lists of modifiers that stay together in the file.
        self.modifiers = []

    def write(self):
        rng, procedure = self.rng, self.procedure
        self._ports()
        scope = replace(self.scope.including(), may_roll=True)
        for port in procedure.with_role("input"):
            if port.name not in self.settable and self.make.sometimes(0.25):
                self._modify(port.name, scope, None)
        is_main = procedure.name == "main"
        for number in range(rng.randint(1, 2 + is_main)):
            step = f"step{number}"
            self._modify_at(("before", step), scope)
            procedure.steps[step] = self._block(scope, rng.randint(1, 2 + is_main), 2)
            self._modify_at(("after", step), scope)
        last = procedure.steps[step]
        for port in procedure.with_role("output"):
            if self.make.sometimes(0.8):
                last.append(self._change(port.name, scope))
        if self.fight:
            last.insert(rng.choice((len(last), len(last), 0)), self._wound())
        rng.shuffle(self.modifiers)
        procedure.modifiers = [modifier for together in self.modifiers for modifier in together]
        return procedure

    def _ports(self):
        make, rng, scope = self.make, self.rng, self.scope
        gear = ("gear",) * 3 * make.is_ready
        roles = ["input"] * rng.randint(1, 3) + ["track"] * rng.randint(0, 1 + self.fight)
        rng.shuffle(roles)
        if self.fight:
            self.add_port(Slot("track", "hp", "whole", literal(rng.randint(1, 5))))
        for number, role in enumerate(roles):
            types = (*_VALUES, *gear) if role == "input" else _TRACKS if self.fight else _RESULTS
            type = rng.choice(types)
            default = make.any(type, scope, 1) if make.sometimes(0.4) else make.constant(type)
            self.add_port(Slot(role, f"{role}{number}", type, default))
        if self.fight:
            self._untils()
        for number in range(rng.randint(1, 3)):
            type = rng.choice((*_RESULTS, *gear[:1]))
            self.add_port(Slot("output", f"out{number}", type, make.leaf(type, scope)))

    def add_port(self, port):
        make = self.make
        if port.type == "whole" and port.default[0] == "literal" and make.sometimes(make.risk * 2):
            port.low = literal(port.default[1] - self.rng.randint(0, 6))
            port.high = literal(port.default[1] + 6) if make.sometimes(0.5) else None
        self.procedure.ports.append(port)
        self.scope.names[port.name] = port.type
        if port.role != "input" or make.sometimes(0.4):
            self.settable.add(port.name)
        if port.role == "track" and self.fight:
            self.kept_small.add(port.name)

    def _untils(self):
        tests = [binary("<=", ("name", "hp"), literal(0))]
        tests += [
            self.make.any("flag", self.scope, 2) for _ in range(self.rng.choice((0, 0, 0, 1)))
        ]
        if self.make.sometimes(0.3):
            tests.append(binary(">=", ("name", "hp"), literal(self.rng.randint(4, 6))))
        self.rng.shuffle(tests)
        self.procedure.untils = {f"ending {number}": test for number, test in enumerate(tests)}

    def _wound(self):
        """Moves the fight along, if only sometimes, and sometimes backward."""
        make, scope = self.make, replace(self.scope, may_roll=True)
        amount = make.draw("roll", plain_dice(1, self.rng.choice((2, 3, "F"))), "whole")
        amount = binary(
            self.rng.choice("+-"), amount, call("mod", make.any("whole", scope, 1), literal(2))
        )
        when = make.any("flag", scope, 1) if make.sometimes(0.4) else None
        if make.sometimes(0.5):
            return Assign("hp", "-=", call("max", literal(0), amount), when)
        return Assign("hp", "=", call("min", literal(6), binary("-", ("name", "hp"), amount)), when)

    # Modifiers

    def _modify_at(self, place, scope):
        names = sorted(set(scope.names) & self.settable)
        for _ in range(2):
            if self.make.sometimes(0.1):
                self._modify(self.rng.choice(names), scope, place)

    def _modify(self, name, scope, place):
        make = self.make

        def modifier(statement, group=None):
            return Modifier(f"rule{next(make.serials)}", [statement], place, group)

        is_numeric = scope.names[name] in ("whole", "number") and name not in self.kept_small
        if is_numeric and make.sometimes(0.5):
            group, amount = f"group{next(make.serials)}", scope.names[name]
            offers = [
                Assign(name, self.rng.choice(("+=", "-=")), make.any(amount, scope, 1))
                for _ in range(self.rng.randint(1, 3))
            ]
            self.modifiers.append([modifier(self._guarded(o, scope), group) for o in offers])
            return
        self.modifiers.append([modifier(self._change(name, scope))])

    # Statements

    def _block(self, scope, size, depth):
        """It adds to `scope` the values that are set on every path."""
        nested = (self._branch, self._branch, self._loop, self._adding_loop) if depth else ()
        plain = (self._new, self._new, self._any_change, self._any_change, self._any_change)
        makers = (*plain, *nested, self._compared, self._stop, self._call, self._require)
        return [self.make.pick(*(lambda m=m: m(scope, depth) for m in makers)) for _ in range(size)]

    def _guarded(self, statement, scope):
        if self.make.sometimes(0.35):
            statement.when = self.make.any("flag", scope, self.rng.randint(1, 2))
        return statement

    def _new(self, scope, depth):
        make, type = self.make, self.rng.choice(_VALUES)
        name, value = f"value{next(make.serials)}", make.any(type, scope, self.rng.randint(1, 3))
        if type == "whole" and make.sometimes(0.5):
            value = make.draw("roll", make.any("dice", scope, 1), type)
        stated = type in WRITTEN_TYPES or type == "number" or make.sometimes(0.1)
        scope.names[name] = type
        if make.sometimes(0.2):
            self._modify(name, scope, None)
        else:
            self.settable.add(name)
        return Assign(name, "=", value, None, type if stated else None)

    def _compared(self, scope, depth):
        name, value = f"value{next(self.make.serials)}", self.make.wide_roll(scope)
        if self.make.sometimes(0.3):
            value = binary("+", value, self.make.leaf("whole", scope))
        scope.names[name] = "compared"
        return Assign(name, "=", value)

    def _any_change(self, scope, depth):
        names = sorted(set(scope.names) & self.settable)
        results = [name for name in names if not name.startswith(("value", "input"))]
        return names and self._change(self.rng.choice(names + results), scope)

    def _change(self, name, scope):
        make, rng, type = self.make, self.rng, scope.names[name]
        place, sign, depth = None, "=", rng.randint(1, 2)
        if type == "per" and (name in self.kept_small or make.sometimes(0.7)):
            place, type = ("member", make.any("size", scope, 1)), "whole"
        elif type == "wholes" and (position := make.risky(make.any("whole", scope, 1), scope)):
            place, type = ("item", position), "whole"
        value = make.any(type, scope, depth)
        if name in self.kept_small:
            if type == "whole":
                old = ("member", ("name", name), member(0)) if place else ("name", name)
                top = literal(5 if name == "hp" else 1 if place else 2)
                value = call("clamp", binary(rng.choice("+-"), old, value), literal(0), top)
            elif type == "pool":
                value = ("if", make.any("flag", scope, 1), plain_dice(1, 2), plain_dice(1, 3))
        elif type in ("whole", "number", "dice"):
            sign = rng.choice(("=", "+=", "+=", "-=", "*=" if type != "dice" else "="))
        elif type in ("wholes", "numbers", "flags", "pool"):
            sign = rng.choice(("=", "+="))
        return self._guarded(Assign(name, sign, value, None, None, place), scope)

    def _stop(self, scope, depth):
        return self.make.sometimes(0.7) and Stop(self.make.any("flag", scope))

    def _require(self, scope, depth):
        if self.make.sometimes(self.make.risk * 2):
            test = binary("or", self.make.any("flag", scope), self.make.any("flag", scope))
            return self._guarded(Require(test, None), scope)

    def _call(self, scope, depth):
        make, procedures = self.make, list(self.make.program.procedures.values())
        if procedures:
            procedure, name = self.rng.choice(procedures), f"value{next(make.serials)}"
            value = make.invoke(procedure, None, lambda type: make.any(type, scope, 1))
            scope.names[name] = procedure.name
            return Assign(name, "=", value)

    def _branch(self, scope, depth):
        make, rng = self.make, self.rng
        test, scopes = make.any("flag", scope), (scope.including(), scope.including())
        body = self._block(scopes[0], rng.randint(1, 2), depth - 1)
        otherwise = self._block(scopes[1], rng.randint(0, 2), depth - 1)
        if make.sometimes(0.2):
            stopping = rng.randrange(2)
            (body, otherwise)[stopping].append(Stop(None))
            scope.names |= scopes[1 - stopping].names
        elif make.sometimes(0.25):
            name = f"value{next(make.serials)}"
            for block, inner in zip((body, otherwise), scopes, strict=True):
                block.append(Assign(name, "=", make.any("whole", inner, 1)))
            scope.names[name] = "whole"
        return If(test, body, otherwise)

    def _loop_head(self, scope):
        make = self.make
        if make.sometimes(0.5):
            times = make.between(0, 3, scope, lambda type: make.any(type, scope, 1))
            return Loop(None, times, []), scope.including()
        name, (over, type) = f"each{next(make.serials)}", make.source(scope, 1)
        return Loop(name, over, []), scope.including(**{name: type})

    def _loop(self, scope, depth):
        loop, inner = self._loop_head(scope)
        loop.body = self._block(inner, self.rng.randint(1, 3), depth - 1)
        if not loop.name and loop.over[0] == "literal" and loop.over[1]:
            scope.names |= inner.names
        return loop

    def _adding_loop(self, scope, depth):
        """A loop that only adds to totals, or very nearly."""
        make, rng = self.make, self.rng
        totals = sorted(set(scope.of_type("whole")) & self.settable - self.kept_small)
        if not totals:
            return None
        totals = rng.sample(totals, min(len(totals), rng.randint(1, 3)))
        loop, inner = self._loop_head(scope)
        for name in (*totals, loop.name):
            if make.sometimes(0.9):
                inner.names.pop(name, None)
        if make.sometimes(0.5):
            loop.body.append(rng.choice((self._new, self._compared))(inner, 0))
        for name in totals:
            amount, total = make.any("whole", inner, rng.randint(0, 2)), ("name", name)
            if make.sometimes(0.3):
                added = Assign(
                    name, "=", binary(rng.choice("++-"), *rng.sample([total, amount], 2))
                )
            else:
                added = Assign(name, rng.choice(("+=", "+=", "-=")), amount)
            added.when = make.threshold(inner) if make.sometimes(0.5) else None
            loop.body.append(added)
        if depth > 1 and make.sometimes(0.25):
            loop.body = [Loop(None, literal(2), loop.body)]
        return loop
