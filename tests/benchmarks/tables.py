"""Markdown tables of times and ratios."""


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{_three_digits(seconds / size)} {unit}"
    return f"{_three_digits(seconds * 1e6)} µs"


def amount(size: int) -> str:
    return f"{_three_digits(size / 1e6)} MB"


def times(ratio: float) -> str:
    return f"{_three_digits(ratio)}×"


def heading(title: str) -> None:
    print(f"\n## {title}", flush=True)


def header(*columns: str) -> None:
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
