from pathlib import Path
from typing import Any, final

from ._frames import Source
from ._progress import Listener

__all__ = [
    "VERSION",
    "Linker",
    "Table",
    "align",
    "command",
    "dedupe",
    "merge",
    "names",
    "size_candle_pool",
    "train",
]

VERSION: str

@final
class Table:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class Linker:
    def __new__(
        cls, path: Path, threshold: float | None, same_as: Path | None, listener: Listener
    ) -> Linker: ...
    def __len__(self) -> int: ...
    def link(
        self,
        texts: list[tuple[str, list[tuple[int, int]] | None]],
        top: int | None,
        listener: Listener,
    ) -> list[list[tuple[Any, ...]]]: ...

def align(
    left: Source,
    right: Source,
    seeds: Source | None,
    top: int | None,
    one_to_one: bool,
    seed: int,
    listener: Listener,
) -> Table: ...
def dedupe(records: Source, seeds: Source | None, seed: int, listener: Listener) -> Table: ...
def merge(
    left: Source, right: Source, matches: Source | None, seeds: Source | None, listener: Listener
) -> Table: ...
def names(
    texts: list[str], language: str | None, listener: Listener
) -> list[list[tuple[Any, ...]]]: ...
def train(
    entities: Source,
    out: Path,
    corpus: list[Path],
    triples: Path | None,
    language: str | None,
    seed: int,
    listener: Listener,
) -> None: ...
def command(arguments: list[str]) -> int: ...
def size_candle_pool() -> None: ...
