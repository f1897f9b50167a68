from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr

from hubbub.api import Model
from hubbub.cli.__main__ import main

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def tiny():
    """The folder of a speaker-adaptive model with backgrounds and a rescoring grammar."""
    return ROOT / "tests/models/version1"


@pytest.fixture(scope="session")
def model(tiny):
    return Model.load(tiny, cores=1)


@pytest.fixture(scope="session")
def takes():
    """Fourteen utterances of two test speakers of the demo corpus, at 16 kHz."""
    found = []
    for path in sorted((ROOT / "demo/corpus/test").glob("*/*.opus"))[:14]:
        samples = soxr.resample(*soundfile.read(path, dtype="float32"), 16000)
        text = path.with_suffix(".txt").read_text().strip()
        found.append(SimpleNamespace(path=path, samples=samples[: len(samples) // 160 * 160], text=text))
    return found


@pytest.fixture(scope="session")
def session(takes, tmp_path_factory):
    """All the takes in one recording, with faint noise between them."""
    random = np.random.default_rng(0)
    parts = [part for take in takes for part in (take.samples, random.normal(0, 1e-3, 32000))]
    samples, path = np.concatenate(parts), tmp_path_factory.mktemp("session") / "session.wav"
    soundfile.write(path, samples, 16000)
    bounds = np.cumsum([0, *map(len, parts)]) / 16000
    words = [word for take in takes for word in take.text.split()]
    return SimpleNamespace(path=path, samples=samples, starts=bounds[:-1:2], ends=bounds[1::2], words=words)


@pytest.fixture
def hubbub(capsys):
    """Runs a command in this process."""

    def run(*words):
        status = main(list(map(str, words)))
        out, err = capsys.readouterr()
        return SimpleNamespace(
            status=status, out=out, err=err, rows=[r.split("\t") for r in out.splitlines()]
        )

    return run
