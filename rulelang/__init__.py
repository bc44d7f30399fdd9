"""A language for tabletop armor and damage rules."""

# Python runs this before the command can catch Ctrl-C, so nothing is imported until it is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulelang.analysis.audit.findings import Audit, Finding
    from rulelang.analysis.audit.run import audit
    from rulelang.diagnostics import Diagnostic, Fix, LimitError, RefusedError, RuleError
    from rulelang.engine.api.asking import Run
    from rulelang.engine.api.ruleset import Pipeline, Ruleset, Step
    from rulelang.engine.distributions import Distribution, Odds
    from rulelang.engine.explain.asker import Need
    from rulelang.engine.fight.result import Fight
    from rulelang.engine.resolve.outcome import Explanation
    from rulelang.engine.trace import Event, Trace
    from rulelang.limits import Limits, Meter
    from rulelang.loader import bundled, load, loads
    from rulelang.version import __version__
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'rulelang' has no attribute {name!r}")
        from rulelang import diagnostics, limits, loader, version
        from rulelang.engine import distributions, trace
        from rulelang.engine.api import asking, ruleset
        from rulelang.engine.fight import result
        from rulelang.engine.resolve import outcome

        modules = [
            diagnostics,
            limits,
            loader,
            distributions,
            trace,
            outcome,
            ruleset,
            result,
            asking,
            version,
        ]
        if name in ("audit", "Audit", "Finding"):
            from rulelang.analysis.audit import run

            modules.append(run)
        for module in modules:
            globals().update({key: value for key, value in vars(module).items() if key in __all__})
        return globals()[name]

    def __dir__() -> list[str]:
        return [*globals().keys() | __all__]


__all__ = [
    "Audit",
    "Diagnostic",
    "Distribution",
    "Event",
    "Explanation",
    "Fight",
    "Finding",
    "Fix",
    "LimitError",
    "Limits",
    "Meter",
    "Need",
    "Odds",
    "Pipeline",
    "RefusedError",
    "RuleError",
    "Ruleset",
    "Run",
    "Step",
    "Trace",
    "__version__",
    "audit",
    "bundled",
    "load",
    "loads",
]
