"""Links the `text` column of a corpus on Spark, and writes it out with a column of `mentions`."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_type

import ieum

CANDIDATE = pa.struct({"entity": pa.string(), "title": pa.string(), "confidence": pa.float64()})
MENTIONS = pa.list_(
    pa.struct(
        {"start": pa.int64(), "end": pa.int64()}
        | dict.fromkeys(["text", "type", "entity", "title", "url", "wikidata"], pa.string())
        | dict.fromkeys(["confidence", "mention_probability", "nil_probability"], pa.float64())
        | {"candidates": pa.list_(CANDIDATE)}
    )
)


def link_batches(
    batches: Iterable[pa.RecordBatch], *, spans: bool, top: int | None
) -> Iterator[pa.RecordBatch]:
    """Runs on an executor, with as many threads as the task has cores."""
    task = TaskContext.get()
    os.environ["RAYON_NUM_THREADS"] = str(task.cpus() if task else 1)
    linker = ieum.Linker.open(SparkFiles.get("linker"))
    for batch in batches:
        marked = batch["mentions"].to_pylist() if spans else []
        given = [[(it["start"], it["end"]) for it in row or ()] for row in marked]
        found = linker.link(batch["text"], given if spans else None, top=top)
        mentions = pa.array([[it._asdict() for it in row] for row in found], MENTIONS)
        kept = [name for name in batch.schema.names if name != "mentions"]
        yield batch.select(kept).append_column("mentions", mentions)


def link(corpus: DataFrame, spans: bool = False, top: int | None = None) -> DataFrame:
    """The executors must have been sent the linker, as the archive `linker`."""
    schema = corpus.drop("mentions").schema.add("mentions", from_arrow_type(MENTIONS))
    return corpus.mapInArrow(partial(link_batches, spans=spans, top=top), schema)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus", help="a file, folder or pattern that Spark can read")
    parser.add_argument("out", help="a folder that does not exist yet")
    parser.add_argument("--linker", required=True, help="a local folder")
    parser.add_argument("--format", choices=["json", "parquet"], default="json", help="of both")
    parser.add_argument("--spans", action="store_true", help="link the `mentions` that it has")
    parser.add_argument("--top", type=int)
    args = parser.parse_args()

    with (
        SparkSession.builder.appName("ieum link").getOrCreate() as spark,
        tempfile.TemporaryDirectory() as scratch,
    ):
        archive = shutil.make_archive(f"{scratch}/linker", "zip", args.linker)
        spark.sparkContext.addArchive(f"{archive}#linker")
        corpus = spark.read.load(args.corpus, args.format, mode="FAILFAST")
        link(corpus, args.spans, args.top).write.save(args.out, args.format)


if __name__ == "__main__":
    main()
