import os
from pathlib import Path

import pytest

from hubbub.cli.__main__ import main

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def export(demo_run):
    """Runs `hubbub export` on the demo, and gives its exit status."""

    def run(tool, output, *flags):
        words = ["--configfile", ROOT / "config.yaml", "--directory", demo_run, "--output", output, *flags]
        return main(["export", tool, "--cores=1", *map(str, words)])

    return run


@pytest.fixture(scope="session")
def kaldi_scripts():
    """The folder with `steps` and `utils`."""
    folder = Path(os.environ.get("KALDI_ROOT", os.devnull), "egs/wsj/s5")
    if not folder.is_dir():
        pytest.skip("needs Kaldi's scripts: set KALDI_ROOT to a checkout")
    return folder
