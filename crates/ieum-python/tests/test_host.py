"""Ieum as a guest in someone's process."""

import multiprocessing
import signal
import subprocess
import sys

import pytest
from jupyter_client.manager import run_kernel

import ieum

ENDLESS = """
import ieum, logging, polars as pl, sys
logging.basicConfig(level="INFO", stream=sys.stdout)
names = pl.select(name=pl.int_range(300_000).hash().cast(str), code=pl.int_range(300_000) * 7)
try:
    ieum.align(names, names)
except KeyboardInterrupt:
    print("interrupted")
"""


def work(linker: ieum.Linker) -> tuple[list[ieum.Mention], int]:
    return linker.link("부산에 갔다. " * 300), len(ieum.align("customers.csv", "members.csv"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_works_after_its_parent_has(linker: ieum.Linker) -> None:
    expected = work(linker)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(work, [linker]).get(timeout=300) == expected


def test_ctrl_c_interrupts_a_job() -> None:
    arguments = [sys.executable, "-u", "-c", ENDLESS]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as job:
        assert any("right: 300,000 entities" in line for line in job.stdout)
        job.send_signal(signal.SIGINT)
        assert job.stdout.read() == "interrupted\n"
    assert job.returncode == 0


def test_importing_changes_no_variable_and_loads_no_frame_library() -> None:
    check = (
        "import os, sys; before = dict(os.environ); import ieum; "
        "assert dict(os.environ) == before and not {'pandas', 'pyarrow'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_notebook_shows_a_bar_and_the_summary() -> None:
    cell = (
        "import ieum; ieum._progress._SECONDS_BETWEEN_UPDATES = -1; "
        "ieum.align('customers.csv', 'members.csv');"
    )
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(cell, output_hook=messages.append, timeout=300)
    assert any("Matching █" in str(it["content"]) for it in messages)
    assert any("4 matches" in it["content"].get("text", "") for it in messages)
