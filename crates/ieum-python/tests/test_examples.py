"""The tutorial, the README and the Spark job, run as they are written."""

import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import ieum

PAGES = ["README.md", "docs/tutorial.md", "docs/python.md"]
SCRIPTS = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page: str, language: str) -> str:
    text = (ROOT / page).read_text(encoding="utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", PAGES[:2])
def test_commands_print_what_the_page_shows(page: str) -> None:
    steps = blocks(page, "console").split("$ ")[1:]
    assert steps
    for step in steps:
        line, _, shown = step.partition("\n")
        printed = subprocess.check_output(line, shell=True, text=True, env=os.environ | SCRIPTS)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"{line}\n{printed}"


@pytest.mark.parametrize("page", PAGES)
def test_python_gives_what_the_page_shows(page: str) -> None:
    session = doctest.DocTestParser().get_doctest(blocks(page, "pycon"), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session)
    assert attempted and not failed


def test_two_spark_executors_give_one_processs_mentions(linker: ieum.Linker) -> None:
    texts = Path("news.txt").read_text(encoding="utf-8").splitlines() * 20
    Path("corpus").mkdir()
    for part in range(4):
        documents = (json.dumps({"id": at, "text": texts[at]}) for at in range(part, len(texts), 4))
        Path(f"corpus/{part}.json").write_text("\n".join(documents))
    job = [ROOT / "examples/spark/link_corpus.py", "--linker", linker.path, "--top=2"]
    subprocess.run(
        ["spark-submit", "--master", "local-cluster[2,1,1024]", *job, "corpus", "linked"],
        env=os.environ
        | SCRIPTS
        | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"},
        check=True,
        timeout=900,
    )
    parts = sorted(Path("linked").glob("part-*"))
    rows = [json.loads(line) for part in parts for line in part.read_text("utf-8").splitlines()]
    assert len(parts) > 1 and sorted(row["id"] for row in rows) == list(range(len(texts)))
    expected = linker.link(texts, top=2)
    for row in rows:
        assert row["mentions"] == [
            {name: value for name, value in mention._asdict().items() if value is not None}
            | {"candidates": [it._asdict() for it in mention.candidates]}
            for mention in expected[row["id"]]
        ]
