"""Markdown tables of times, ratios and verdicts."""


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{_three_digits(seconds / size)} {unit}"
    return f"{_three_digits(seconds * 1e6)} µs"


def amount(size: int) -> str:
    return f"{_three_digits(size / 1e6)} MB" if size >= 1e6 else f"{_three_digits(size / 1e3)} kB"


def times(ratio: float) -> str:
    return f"{_three_digits(ratio)}×"


def at_least(ratio: float, target: float) -> str:
    return f"≥ {target:g}×: {'met' if ratio >= target else '**missed**'}"


def no_more_than(ratio: float, target: float) -> str:
    return f"≤ {target:g}×: {'met' if ratio <= target else '**missed**'}"


def heading(title: str, method: str) -> None:
    print(f"\n## {title}\n\n{method}", flush=True)


def header(*columns: str) -> None:
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
