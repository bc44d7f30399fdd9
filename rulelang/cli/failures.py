"""What can go wrong around the rules, said in one way by every command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rulelang.diagnostics import Fault


def require_extra(what: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise Fault(
            "extra-missing",
            f"{what} needs the `{extra}` extra, which isn't installed.",
            f'In the folder that you installed rulelang from, run:\n  pip install ".[{extra}]"',
        )


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        fault = Fault("file-exists", f"`{path}` already exists.", "Pick another name.")
        raise fault.at(None) from None
    except OSError as error:
        raise Fault("cannot-write", f"I can't write `{path}`: {error.strerror}.").at(None) from None
