"""Writes the code that takes a caller's inputs, and the whole of `resolve` around a routine."""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from rulelang.check.checked import Const, Procedure, Slot
from rulelang.diagnostics import Diagnostic, Fault, RuleError
from rulelang.engine.code import Module
from rulelang.engine.operations import ticks, units
from rulelang.engine.rolling import SLACK, RollingWriter, Run, cost_of
from rulelang.engine.routine import Routine
from rulelang.engine.setting import Setting
from rulelang.engine.values import Record, exporter
from rulelang.names import listing

_ABSENT = object()
#: Python compares integers below this quickest.
_SMALL = 1 << 30


def compile_binder(setting: Setting, procedure: Procedure) -> Callable[..., tuple[Any, ...]]:
    """A function of a meter and the inputs. It gives each input's and track's value, in order."""
    module = Module(setting.limits, procedure.name.span)
    module.slack = SLACK
    with module.block("def bind(m, inputs)"):
        _write_tidying(module, setting, procedure)
        _write_ports(module, setting, procedure)
        ports = procedure.with_role("input", "track")
        module.line(f"return ({''.join(f'{module.expression(port.var)}, ' for port in ports)})")
    binder: Callable[..., tuple[Any, ...]] = module.compile()["bind"]
    return binder


def compile_resolve(setting: Setting, procedure: Procedure, routine: Routine, pins: int) -> Any:
    """`Pipeline.resolve` as one function, since a further call would cost as much as the rules.

    With pins, it takes them in place of `rolled`.
    """
    module = Module(setting.limits, procedure.name.span)
    module.slack = SLACK
    module.namespace |= {"Fault": Fault, "Record": Record, "Run": Run, "limits": setting.limits}
    writer = RollingWriter(module)
    with module.block("def resolve(self, inputs=None, rolled=None, rng=None)"):
        if pins:
            names = "".join(f"{module.expression(pin)}, " for pin in routine.parameters[-pins:])
            module.line(f"{names} = rolled")
        else:
            module.line("if rolled: return self._resolve_with_pins(inputs, rolled, rng)")
        _write_tidying(module, setting, procedure)
        meter_line = len(module.lines)
        with module.block("try"):
            spend_line = len(module.lines)
            cost = _write_ports(module, setting, procedure) + cost_of(routine)
            writer.write_body(routine)
            results = []
            for port in procedure.with_role("output", "track"):
                value, convert = module.expression(port.var), exporter(port.type)
                value = f"{module.constant(convert)}({value})" if convert else value
                results.append(f"{module.constant(port.key)}: {value}")
            module.line(f"return Record({{{', '.join(results)}}})")
        # Rules that never loop, roll or build a list are bounded by their size, and need no meter.
        metered = module.uses_meter or cost > setting.limits.run_work
        with module.block("except Fault as fault"):
            pinned, drawn = "rolled" if pins else "()", "m.drawn" if metered else "()"
            module.line(f"raise self._failed(fault, inputs, {pinned}, {drawn}) from None")
        if metered:
            paying = f"m.spend({cost})" if cost > setting.limits.run_work else f"m.left -= {cost}"
            module.lines.insert(spend_line, f"  {paying}")
            module.lines.insert(meter_line, " m = Run(limits, rng)")
    writer.write_functions()
    return module.compile()["resolve"]


def _write_tidying(module: Module, setting: Setting, procedure: Procedure) -> None:
    ports = {port.key: port for port in procedure.with_role("input", "track")}
    tidy = partial(setting.reader.tidy, slots=ports, owner=procedure.name)
    module.namespace |= {"dict": dict, "int": int, "bool": bool, "absent": _ABSENT}
    knows_all = module.constant(frozenset(ports).issuperset)
    with module.block(f"if type(inputs) is not dict or not {knows_all}(inputs)"):
        module.line(f"inputs = {module.constant(tidy)}(inputs)")


def _write_ports(module: Module, setting: Setting, procedure: Procedure) -> int:
    """Gives their cost. The commonest values are taken on the spot, and the reader has the rest."""
    cost = 0
    for port in procedure.with_role("input", "track"):
        name = module.expression(port.var)
        bounded = setting.fold(port.bounded(port.var)) if port.low or port.high else None
        module.line(f"{name} = inputs.get({module.constant(port.key)}, absent)")
        with module.block(f"if {name} is absent"):
            if port.default:
                default = setting.fold(port.default)
                module.line(f"{name} = {module.expression(default)}")
                cost += ticks(default)
            else:
                module.line(f"{module.constant(partial(_missing, port, procedure))}()")
        read = f"{name} = {module.constant(partial(setting.reader.read, port))}({name})"
        if port.type.is_named:
            members = setting.entries.get(port.type.name, range(len(port.type.members)))
            known = module.constant(_spellings(port, members))
            module.line(f"elif type({name}) is str and {name} in {known}: {name} = {known}[{name}]")
            module.line(f"else: {read}")
        elif port.type.is_numeric:
            small = min(_SMALL, 10**setting.limits.digits) - 1
            module.line(
                f"elif type({name}) is not int or {name} > {small} or {name} < -{small}: {read}"
            )
        elif port.type.form == "flag":
            module.line(f"elif type({name}) is not bool: {read}")
        else:
            module.line(f"else: {read}")
        if bounded and not isinstance(bounded, Const):
            module.line(module.expression(bounded))
            cost += ticks(bounded)
    return units(cost)


def _spellings(port: Slot, members: Any) -> dict[str, Any]:
    return {
        spelling: member
        for name, member in zip(port.type.members, members, strict=True)
        for spelling in (name.key, name.spelling, name.key.replace("_", " "))
    }


def _missing(port: Slot, procedure: Procedure) -> NoReturn:
    hint = f"Give it {port.type.in_words()}, as in `{port.key}=...`."
    if port.type.is_named:
        hint = f"The choices are {listing(port.type.positions)}."
    raise RuleError(
        Diagnostic(
            f"`{procedure.name.spelling}` needs a value for `{port.name.spelling}`, which has "
            "no default.",
            port.name.span,
            hint,
        )
    )
