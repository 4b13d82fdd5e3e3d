"""Times each job from Python beside the command, as the least of some turns, and prints a table."""

import argparse
import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import ieum


def least(work: Callable[[], object], turns: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=turns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["binary", "left", "right", "records", "linker", "documents"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--turns", type=int, default=2)
    args = parser.parse_args()
    left, right, records = (
        pd.read_csv(it, dtype=str) for it in [args.left, args.right, args.records]
    )
    lines = args.documents.read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]

    def run(*words: str | Path) -> Callable[[], object]:
        return lambda: subprocess.run(words, check=True, capture_output=True)

    print("| Job | Command | Python |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        jobs: list[tuple[list[str | Path], Callable[[], object]]] = [
            (["align", args.left, args.right], lambda: ieum.align(left, right)),
            (["dedupe", args.records], lambda: ieum.dedupe(records)),
            (
                ["merge", args.left, args.right, f"--out={folder}/m.csv"],
                lambda: ieum.merge(left, right),
            ),
            (["names", args.documents], lambda: ieum.names(texts)),
            (
                ["link", "--linker", args.linker, args.documents],
                lambda: ieum.Linker.open(args.linker).link(texts),
            ),
        ]
        for words, call in jobs:
            times = (least(work, args.turns) for work in [run(args.binary, *words), call])
            print(f"| `{words[0]}` | {' | '.join(f'{it * 1e3:,.0f} ms' for it in times)} |")

    linker = ieum.Linker.open(args.linker)
    sentence = least(lambda: linker.link("가수 이승철이 제주도에서 노래했다."), 200)
    bare, loaded = (least(run(sys.executable, "-c", code), 10) for code in ["", "import ieum"])
    print(f"\nOne sentence: {sentence * 1e3:.2f} ms. Importing: {(loaded - bare) * 1e3:.0f} ms.")


if __name__ == "__main__":
    main()
