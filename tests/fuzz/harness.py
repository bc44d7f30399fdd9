"""Coverage-guided fuzzing of loading and running. It needs `pip install atheris`.

From the `tests` folder: python -m fuzz.harness FOLDER -max_total_time=600

The folder is filled with the shipped files and some generated ones, and keeps what the fuzzer adds.
Each new kind of failure is printed, and saved in FOLDER-findings, and the run goes on.
"""

import random
import sys
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rulelang"]):
    from fuzz import exercise
    from fuzz.mutations import mutated
    from generated.programs import make_program
    from generated.shapes import make_shaped
    from generated.trees import file_of

_kinds = set()


def try_text(data):
    try:
        if rules := exercise.load(data.decode("utf-8", "replace")):
            exercise.ask_everything(rules)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        kind = f"{type(error).__name__}-{Path(place.filename).stem.strip('<>')}-{place.name}"
        if kind not in _kinds:
            _kinds.add(kind)
            traceback.print_exc()
            findings = Path(f"{sys.argv[1]}-findings")
            findings.mkdir(exist_ok=True)
            (findings / f"{kind}.rules").write_bytes(data)


def mutate(data, most, seed):
    """Edits to bytes seldom get past the parser, so most edits are to words and lines."""
    rng = random.Random(seed)
    if rng.random() < 0.25:
        return atheris.Mutate(data, most)
    return mutated(data.decode("utf-8", "replace"), rng).encode()[:most]


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for path in exercise.SHIPPED:
        (corpus / path.name).write_bytes(path.read_bytes())
    for seed in range(30):
        text = file_of((make_program, make_shaped)[seed % 2](seed, fight=seed % 3 == 0))
        (corpus / f"generated-{seed}.rules").write_text(text, "utf-8")
    # The second setting favors inputs that run quickly.
    atheris.Setup(
        [*sys.argv, "-timeout=30", "-entropic_scale_per_exec_time=1"],
        try_text,
        custom_mutator=mutate,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
