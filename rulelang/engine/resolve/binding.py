"""Writes the code that takes a caller's inputs, and the whole of `resolve` around a routine."""

from collections.abc import Callable
from functools import partial
from math import ceil, floor
from typing import Any, NoReturn

from rulelang.diagnostics import Diagnostic, Fault, RuleError
from rulelang.engine.codegen.module import Module
from rulelang.engine.instance.inputs import Reader
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.nodes import Routine
from rulelang.engine.ir.operations import ticks, units
from rulelang.engine.resolve.outcome import Outcome, Until
from rulelang.engine.resolve.run import Run
from rulelang.engine.resolve.writer import SLACK, RollingWriter, cost_of
from rulelang.engine.values import exporter
from rulelang.limits import Meter
from rulelang.names import listing
from rulelang.program.nodes import Const, Procedure, Slot, Var
from rulelang.program.types import WHOLE

_ABSENT = object()
#: Python compares integers below this quickest.
_SMALL = 1 << 30
_MOST_SHARED = 256


class Unusual(Exception):
    """The inputs have dice to roll, or a name that isn't a port's own. See `plan_starts`."""


def refuse_as_unusual(meter: Meter, inputs: Any) -> NoReturn:
    raise Unusual


def compile_binder(instance: Instance, procedure: Procedure) -> Callable[..., tuple[Any, ...]]:
    """A function of a meter and the inputs. It gives each input's and track's value, in order."""
    module = Module(instance.limits, procedure.name.span)
    module.slack = SLACK
    with module.block("def bind(m, inputs)"):
        _write_fetching(module, instance, procedure, "bind(m, inputs)")
        _write_ports(module, instance, procedure, "m")
        ports = procedure.with_role("input", "track")
        module.line(f"return ({''.join(f'{module.expression(port.var)}, ' for port in ports)})")
    binder: Callable[..., tuple[Any, ...]] = module.compile()["bind"]
    return binder


def compile_resolve(
    instance: Instance, procedure: Procedure, routine: Routine, fixed: int, until: Until
) -> Any:
    """`Pipeline.resolve` as one function, since a further call would cost as much as the rules.

    With fixed rolls, it takes them in place of `rolled`.
    """
    module = Module(instance.limits, procedure.name.span)
    module.slack = SLACK
    module.namespace |= {"Fault": Fault, "Unusual": Unusual, "Outcome": Outcome, "Run": Run}
    module.namespace |= {"limits": instance.limits, "frozenset": frozenset, "RuleError": RuleError}
    writer, given = RollingWriter(module), "rolled" if fixed else "()"
    with module.block("def resolve(self, inputs=None, rolled=None, rng=None, chosen=None)"):
        if fixed:
            names = "".join(f"{module.expression(roll)}, " for roll in routine.parameters[-fixed:])
            module.line(f"{names} = rolled")
        else:
            module.line(
                "if rolled or chosen: return self._resolve_any(inputs, rolled, rng, chosen)"
            )
        meter_line = len(module.lines)
        with module.block("try"):
            _write_fetching(module, instance, procedure, "resolve(self, inputs, rolled, rng)")
            spend_line = len(module.lines)
            cost = _write_ports(module, instance, procedure, "None") + cost_of(routine)
            # An `until` reads each input as it was given, whatever the steps do to it.
            tested = {p.var: Var(p.type) if p.role == "input" else p.var for p in until.ports}
            for var, kept in tested.items():
                if kept is not var:
                    module.line(f"{module.expression(kept)} = {module.expression(var)}")
            writer.write_body(routine)
            _write_return(module, procedure.with_role("output", "track"), until, [*tested.values()])
        module.line(f"except Unusual: return self._resolve_unusual(inputs, {given}, rng)")
        module.line("except RuleError: self.call(inputs); raise")  # that lists every bad input
        # Rules that never loop, roll or build a list are bounded by their size, and need no meter.
        metered = module.uses_meter or cost > instance.limits.run_work
        with module.block("except Fault as fault"):
            drawn = "m.drawn" if metered else "()"
            module.line(f"raise self._failed(fault, inputs, {given}, {drawn}) from None")
        if metered:
            paying = f"m.spend({cost})" if cost > instance.limits.run_work else f"m.left -= {cost}"
            module.lines.insert(spend_line, f"  {paying}")
            module.lines.insert(meter_line, " m = Run(limits, rng)")
    writer.write_functions()
    return module.compile()["resolve"]


def _write_return(module: Module, ports: list[Slot], until: Until, tested: list[Var]) -> None:
    fields = []
    for port in ports:
        value, convert = module.expression(port.var), exporter(port.type)
        fields.append(
            f"{module.constant(port.key)}: "
            + (f"{module.constant(convert)}({value})" if convert else value)
        )
    test = [module.constant(until), "frozenset(inputs)" if until.is_renewed else "()"]
    test += map(module.expression, tested)
    making = f"t = Outcome({{{', '.join(fields)}}}); t._test = {', '.join(test)}"
    values = tuple(dict.fromkeys([*(port.var for port in ports), *tested]))
    is_plain = all(var.type.form in ("whole", "flag", "choice") for var in values)
    if len(values) > 16 or until.is_renewed or not is_plain:
        module.line(f"{making}; return t")
        return
    # Making the mapping takes as long as short rules do. It is read-only, so equal ones are shared.
    shared = module.constant({})
    module.line(f"key = {module.row(values)}")
    with module.block(f"if (t := {shared}.get(key)) is None"):
        module.line(making)
        module.line(f"if len({shared}) < {_MOST_SHARED}: {shared}[key] = t")
    module.line("return t")


def _write_fetching(module: Module, instance: Instance, procedure: Procedure, again: str) -> None:
    """Takes each value from a dict. If a key isn't exact, it tidies it and runs `again`."""
    ports = procedure.with_role("input", "track")
    module.namespace |= {"dict": dict, "int": int, "bool": bool, "KeyError": KeyError}
    module.namespace["absent"] = _ABSENT
    required = [port for port in ports if not port.default]
    tidy = module.constant(partial(_tidy, instance, procedure))
    module.line(f"if type(inputs) is not dict: inputs = {{}} if inputs is None else {tidy}(inputs)")
    with module.block("try"):
        module.line(f"unknown = len(inputs) - {len(required)}")
        for port in required:
            module.line(f"{module.expression(port.var)} = inputs[{module.constant(port.key)}]")
    module.line("except KeyError: unknown = -1")
    for port in (port for port in ports if port.default):
        name, key = module.expression(port.var), module.constant(port.key)
        module.line(f"if {key} in inputs: {name} = inputs[{key}]; unknown -= 1")
        module.line(f"else: {name} = absent")
    module.line(f"if unknown: inputs = {tidy}(inputs); return {again}")


def _tidy(instance: Instance, procedure: Procedure, inputs: Any) -> dict[str, Any]:
    ports = {port.key: port for port in procedure.with_role("input", "track")}
    found = instance.reader.by_key(inputs, "inputs")
    is_planned = procedure is not instance.program.procedures[procedure.name.key]
    if not (is_planned or found.keys() <= ports.keys()):
        raise Unusual
    missing = [port for port in ports.values() if not port.default and port.key not in found]
    if missing:
        raise RuleError(missing_input(port, procedure) for port in missing[:20])
    return found


def _write_ports(module: Module, instance: Instance, procedure: Procedure, payer: str) -> int:
    """Gives their cost. The commonest values are taken on the spot, and the reader has the rest."""
    cost, ports = 0, procedure.with_role("input", "track")
    for port in ports:
        name = module.expression(port.var)
        bounded = instance.fold(port.bounded(port.var)) if port.low or port.high else None
        usual, taken, is_in_bounds = _usual_case(module, instance, port)
        module.line(f"if {usual}: {taken}")
        with module.block("else"):
            reader = module.constant(partial(_read, instance.reader, port))
            read = f"{reader}({name}, {len(ports)}, {payer})"
            if port.default:
                default = instance.fold(port.default)
                read = f"{module.expression(default)} if {name} is absent else {read}"
                cost += ticks(default)
            module.line(f"{name} = {read}")
            if bounded and is_in_bounds:
                module.line(module.expression(bounded))
        if bounded and not is_in_bounds:
            module.line(module.expression(bounded))
        cost += ticks(bounded) if bounded else 0
    return units(cost)


def _read(reader: Reader, port: Slot, value: Any, among: int, payer: Meter | None) -> Any:
    if reader.slot_for(port, value) is not port:
        raise Unusual
    return reader.read(port, value, among, payer)


def _usual_case(module: Module, instance: Instance, port: Slot) -> tuple[str, str, bool]:
    """A test for a value that needs no reading, what to do with it, and whether it is in bounds."""
    name = module.expression(port.var)
    if port.type.is_named:
        known = module.constant(instance.reader.spellings(port.type))
        return f"type({name}) is str and {name} in {known}", f"{name} = {known}[{name}]", False
    if port.type.form == "flag":
        return f"{name} is False or {name} is True", "pass", False
    if not port.type.is_numeric:
        known = module.constant(instance.reader.remembered(port.type, port))
        return (
            f"type({name}) is str and (t := {known}.get({name})) is not None",
            f"{name} = t",
            False,
        )
    small = min(_SMALL, 10**instance.limits.digits) - 1
    low, high = (
        instance.fold(end) if end else Const(WHOLE, limit)
        for end, limit in ((port.low, -small), (port.high, small))
    )
    is_fixed = isinstance(low, Const) and isinstance(high, Const)
    least = max(-small, ceil(low.value)) if isinstance(low, Const) else -small
    most = min(small, floor(high.value)) if isinstance(high, Const) else small
    return f"type({name}) is int and {name} >= {least} and {name} <= {most}", "pass", is_fixed


def missing_input(port: Slot, procedure: Procedure) -> Diagnostic:
    hint = f"Give it {port.type.in_words()}, as in `{port.key}=...`."
    if port.type.is_named:
        hint = f"The choices are {listing(port.type.positions)}."
    return Diagnostic(
        "input-missing",
        f"`{procedure.name.spelling}` needs a value for `{port.name.spelling}`, which has no "
        "default.",
        port.name.span,
        hint,
        name=port.key,
    )
