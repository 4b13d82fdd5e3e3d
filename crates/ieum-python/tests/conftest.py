import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

import ieum

ROOT = Path(__file__).parents[3]
Command = Callable[..., str]


@pytest.fixture(autouse=True)
def tutorial_files(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(ROOT / "examples/tutorial", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command() -> Command:
    """Runs the package's own `ieum`, and gives what it printed."""
    return lambda *words: subprocess.check_output([sys.executable, "-m", "ieum", *words], text=True)


@pytest.fixture(scope="session")
def linker(tmp_path_factory: pytest.TempPathFactory) -> ieum.Linker:
    entities = ROOT / "examples/tutorial/entities.csv"
    return ieum.Linker.train(entities, out=tmp_path_factory.mktemp("linker") / "linker")
