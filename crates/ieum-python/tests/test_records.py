import datetime
import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from conftest import Command

import ieum

AS_TEXT = pa.csv.ConvertOptions(column_types={"전화": pa.string()})
READERS = {
    pd.DataFrame: pd.read_csv,
    pl.DataFrame: pl.read_csv,
    pa.Table: lambda path: pa.csv.read_csv(path, convert_options=AS_TEXT),
}


def written(text: str, separator: str = "\t") -> list[dict[str, object]]:
    table = pl.read_csv(io.StringIO(text), separator=separator, infer_schema=False)
    numbers = [name for name in ("rank", "confidence") if name in table.columns]
    return table.cast(dict.fromkeys(numbers, pl.Float64)).to_dicts()


@pytest.mark.parametrize("kind", READERS)
def test_each_job_gives_the_commands_result_as_the_callers_kind_of_frame(
    kind: type, command: Command
) -> None:
    files = ["customers.csv", "members.csv"]
    left, right = map(READERS[kind], files)
    command("merge", *files, "--out", "merged.csv")
    with open("merged.csv", encoding="utf-8") as merged:
        expected_merge = written(merged.read(), ",")
    for frame, expected in [
        (ieum.align(left, right), written(command("align", *files))),
        (ieum.align(left, right, top=2), written(command("align", *files, "--top=2"))),
        (ieum.dedupe(left), written(command("dedupe", files[0]))),
        (ieum.merge(left, right), expected_merge),
        (ieum.merge(left, right, ieum.align(left, right)), expected_merge),
    ]:
        assert isinstance(frame, kind)
        assert expected and pa.table(frame).to_pylist() == expected


def test_seeds_may_be_a_frame_and_paths_give_pandas() -> None:
    seeds = pl.DataFrame({"left": ["C1"], "right": ["C2"], "verdict": ["different"]})
    assert ieum.dedupe("customers.csv").cluster.nunique() == 4
    assert ieum.dedupe("customers.csv", seeds).cluster.nunique() == 5


def test_an_index_categories_lists_dates_and_mixed_columns_are_read() -> None:
    left = pd.DataFrame(
        {
            "name": ["가온전자", "누리상사", None],
            "city": pd.Categorical(["부산", None, "서울"]),
            "tags": [["a", "b"], [], ["c"]],
            "founded": [datetime.date(1999, 3, 7), None, datetime.date(2004, 1, 2)],
            "code": [7, "B-8", None],
        },
        index=pd.Index([30, 10, 20], name="id"),
    )
    merged = ieum.merge(left, pl.DataFrame({"id": ["x"], "name": ["가온전자"]}))
    assert merged.drop(columns="confidence").fillna("").values.tolist() == [
        ["30", "x", "가온전자", "부산", "a|b", "1999-03-07", "7"],
        ["10", "", "누리상사", "", "", "", "B-8"],
        ["20", "", "", "서울", "c", "2004-01-02", ""],
    ]


def test_no_match_is_an_empty_frame_with_its_columns() -> None:
    matches = ieum.align(*(pl.DataFrame({"name": [name]}) for name in ["가온", "Zebra"]))
    assert matches.shape == (0, 6)


def test_faults_raise_typed_exceptions() -> None:
    with pytest.raises(ieum.FileError, match="absent.csv"):
        ieum.dedupe("absent.csv")
    with pytest.raises(ieum.InputError, match="<left>.*no column `key`"):
        ieum.align(pd.read_csv("members.csv"), "customers.csv", left_id="key")
    with pytest.raises(ValueError, match="top"):
        ieum.align("members.csv", "customers.csv", top=0)
    with pytest.raises(TypeError, match="data frame or a path"):
        ieum.dedupe([1, 2])
