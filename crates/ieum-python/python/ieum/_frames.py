"""Data frames in and out, through Arrow's C stream interface."""

import os
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol, TypeAlias


class ArrowTable(Protocol):
    """A pandas, Polars or pyarrow table, or any other that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


PathLike: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = PathLike | ArrowTable


class Source(NamedTuple):
    """What the native part reads. With a stream, the path is only a name for messages."""

    path: PathLike
    stream: object
    id: str | None
    labels: list[str]
    sheet: str | None
    encoding: str


def source(
    data: Data,
    name: str,
    encoding: str,
    id: str | None = None,
    label: str | Sequence[str] = (),
    sheet: str | None = None,
) -> Source:
    labels = [label] if isinstance(label, str) else list(label)
    if isinstance(data, str | os.PathLike):
        return Source(data, None, id, labels, sheet, encoding)
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"{name} must be a data frame or a path, not {type(data).__name__}")
    return Source(f"<{name}>", _typed(data).__arrow_c_stream__(), id, labels, sheet, encoding)


def optional_source(data: Data | None, name: str, encoding: str) -> Source | None:
    return None if data is None else source(data, name, encoding)


def _library(data: object) -> str | None:
    """Also for a subclass, such as a GeoDataFrame."""
    libraries = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((name for name in libraries if name in ("pandas", "polars", "pyarrow")), None)


def _typed(frame: Any) -> ArrowTable:
    """A spreadsheet gives pandas columns that mix numbers and text, which Arrow cannot hold."""
    if _library(frame) != "pandas":
        return frame
    frame = frame.to_frame() if frame.ndim == 1 else frame
    kind_of = import_module("pandas").api.types.infer_dtype
    mixed = [
        name
        for name, column in frame.items()
        if kind_of(column).startswith("mixed") and any(isinstance(cell, str) for cell in column)
    ]
    return frame.astype(dict.fromkeys(mixed, "string")) if mixed else frame


def like(table: ArrowTable, *inputs: Data) -> Any:
    """The table as the first frame among the inputs is, or else as an installed library has it."""
    library = next(filter(None, map(_library, inputs)), None)
    if library is None and find_spec("pyarrow"):
        library = "pandas" if find_spec("pandas") else "pyarrow"
    match library or (find_spec("polars") and "polars"):
        case "pandas":
            return import_module("pyarrow").table(table).to_pandas()
        case "pyarrow":
            return import_module("pyarrow").table(table)
        case "polars":
            return import_module("polars").DataFrame(table)
    return table
