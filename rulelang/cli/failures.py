"""What can go wrong around the rules, said in one way by every command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rulelang.diagnostics import Diagnostic, RuleError


def require_extra(what: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise RuleError(
            Diagnostic(
                "extra-missing",
                f"{what} needs the `{extra}` extra, which isn't installed.",
                hint="In the folder that you installed rulelang from, run:\n"
                f'  pip install ".[{extra}]"',
            )
        )


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise RuleError(
            Diagnostic("file-exists", f"`{path}` already exists.", hint="Pick another name.")
        ) from None
    except OSError as error:
        raise RuleError(
            Diagnostic("cannot-write", f"I can't write `{path}`: {error.strerror}.")
        ) from None
