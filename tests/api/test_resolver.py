"""What `loads` asks its resolver for."""

import pytest

import rulelang


def asked_for(first, files, name="<rules>"):
    """Each file is the target of its `extends` line, or None for the last."""
    asked = []

    def resolver(path):
        asked.append(path)
        if path in files:
            return f'extends "{files[path]}"' if files[path] else ""

    rulelang.loads(f'extends "{first}"', name=name, resolver=resolver)
    return asked


@pytest.mark.parametrize(
    "files",
    [
        {"lib/mid.rules": "./base.rules", "lib/base.rules": None},
        {"./lib/mid.rules": "base.rules", "lib/base.rules": None},
        {
            "a/b/mid.rules": "../c/low.rules",
            "a/c/low.rules": "../../base.rules",
            "base.rules": None,
        },
        {"../mid.rules": "../base.rules", "../../base.rules": None},
        {"lib/mid": "./base", "lib/base": None},
        {"store://club/mid.rules": "./base.rules", "store://club/base.rules": None},
        # In the first file's folder, and for names that aren't paths, it is asked what is written.
        {"./mid.rules": "./base.rules", "./base.rules": None},
        {"alice/mid": "bob/base", "bob/base": None},
    ],
)
def test_a_path_starts_from_the_folder_of_the_file_that_names_it(files):
    assert asked_for(next(iter(files)), files) == list(files)


def test_a_missing_base_is_not_taken_from_another_folder():
    files = {"lib/mid.rules": "./base.rules", "./base.rules": None, "base.rules": None}
    with pytest.raises(rulelang.RuleError, match=r"no rules called `lib/base\.rules`"):
        asked_for("lib/mid.rules", files)


def test_the_first_files_name_is_a_path_if_the_resolver_knows_its_folder():
    both = {"lib/base.rules": None, "./base.rules": None}
    assert asked_for("./base.rules", both, "lib/mid.rules") == ["lib/base.rules"]
    assert asked_for("./base.rules", {"./base.rules": None}, "Ann/Bob's")[-1] == "./base.rules"


def test_a_circle_is_found_however_its_paths_are_spelled():
    files = {"lib/a.rules": "../lib/b.rules", "lib/b.rules": "./a.rules"}
    with pytest.raises(rulelang.RuleError, match="circle"):
        asked_for("lib/a.rules", files)


def test_a_resolver_must_give_text():
    with pytest.raises(rulelang.RuleError, match="must be given as text"):
        rulelang.loads('extends "base"', resolver=lambda name: b"")
