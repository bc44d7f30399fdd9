"""Where the grammar, the bundled rulesets and the cookbook are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# Python prefers a clone in the current folder to what is installed, so both layouts must work.
_IS_CLONE = not (_PACKAGE / "rulesets").is_dir()

GRAMMAR = (_PACKAGE.parent if _IS_CLONE else _PACKAGE) / "grammar"
RULESETS = (_PACKAGE.parent if _IS_CLONE else _PACKAGE) / "rulesets"
COOKBOOK = (_PACKAGE.parent / "docs" if _IS_CLONE else _PACKAGE) / "cookbook"
