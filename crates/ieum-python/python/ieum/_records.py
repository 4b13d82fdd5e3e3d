"""The jobs on tables and graphs."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._frames import Data, like, optional_source, source
from ._progress import Listener
from .errors import InputError

_MOST_TOP = 1000


def checked_top(top: int | None) -> int | None:
    if top is not None and not 1 <= top <= _MOST_TOP:
        raise InputError(f"top must be from 1 to {_MOST_TOP}")
    return top


def align(
    left: Data,
    right: Data,
    seeds: Data | None = None,
    top: int | None = None,
    *,
    one_to_one: bool = False,
    left_id: str | None = None,
    right_id: str | None = None,
    left_label: str | Sequence[str] = (),
    right_label: str | Sequence[str] = (),
    left_sheet: str | None = None,
    right_sheet: str | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    progress: bool | None = None,
) -> Any:
    """Says which records or entities of two tables or graphs are the same.

    Args:
        left, right: Data frames, Arrow tables or paths.
        seeds: Known pairs: a left id, a right id and perhaps `same` or `different`.
        top: List so many candidates of each left record, whatever their confidence.
        one_to_one: Give each record one partner at most, so that duplicates are left out.
        left_id, right_id: The column of ids, where the header and the values do not show it.
        left_label, right_label: The columns of names, likewise.
        left_sheet, right_sheet: The sheet of a workbook.
        encoding: Of text files.
        seed: Of all random choices.
        progress: Whether to show it. By default a notebook and a terminal do.

    Returns:
        A frame of the inputs' kind with `left`, `right`, `rank`, `confidence`, `left_label` and
        `right_label`. Ids are text.
    """
    with Listener(progress) as listener:
        table = _native.align(
            source(left, "left", encoding, left_id, left_label, left_sheet),
            source(right, "right", encoding, right_id, right_label, right_sheet),
            optional_source(seeds, "seeds", encoding),
            checked_top(top),
            one_to_one,
            seed,
            listener,
        )
    return like(table, left, right)


def dedupe(
    records: Data,
    seeds: Data | None = None,
    *,
    id: str | None = None,
    label: str | Sequence[str] = (),
    sheet: str | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    progress: bool | None = None,
) -> Any:
    """Finds the records of one table or graph that are the same thing.

    The arguments are as for `align`.

    Returns:
        A frame of the input's kind with `id`, `cluster`, `confidence` and `label`: a row for every
        record, in their order. A cluster is named after one of its records.
    """
    with Listener(progress) as listener:
        table = _native.dedupe(
            source(records, "records", encoding, id, label, sheet),
            optional_source(seeds, "seeds", encoding),
            seed,
            listener,
        )
    return like(table, records)


def merge(
    left: Data,
    right: Data,
    matches: Data | None = None,
    *,
    seeds: Data | None = None,
    left_id: str | None = None,
    right_id: str | None = None,
    left_label: str | Sequence[str] = (),
    right_label: str | Sequence[str] = (),
    left_sheet: str | None = None,
    right_sheet: str | None = None,
    encoding: str = "utf-8",
    progress: bool | None = None,
) -> Any:
    """Makes one table of two, with a row for each thing, and loses no value.

    `matches` is what `align` gave, or any pairs of ids. Without it the two are aligned first. The
    other arguments are as for `align`.

    Returns:
        A frame of the inputs' kind with `left_id`, `right_id`, `confidence` and then the columns of
        both, as text. Several ids or values are joined by `|`.
    """
    if matches is not None and seeds is not None:
        raise InputError("seeds are for aligning, so they cannot go with matches")
    with Listener(progress) as listener:
        table = _native.merge(
            source(left, "left", encoding, left_id, left_label, left_sheet),
            source(right, "right", encoding, right_id, right_label, right_sheet),
            optional_source(matches, "matches", encoding),
            optional_source(seeds, "seeds", encoding),
            listener,
        )
    return like(table, left, right)
