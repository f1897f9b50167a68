import zlib

import numpy as np
import pytest
import soundfile

from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import prepare
from hubbub.corpus.settings import SPLITS, CorpusSettings


class Bench:
    """Builds a corpus in a folder with an awkward name, and prepares it."""

    def __init__(self, tmp_path):
        self.root = tmp_path / 'Zoë\'s "corpus" $1'
        self.out = tmp_path / "out put"

    def file(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def text(self, name, content, encoding="utf-8"):
        self.file(name).write_bytes(content.encode(encoding))
        return self.root / name

    def audio(self, name, seconds=1.0, rate=16000, channels=1, **options):
        """A tone of 200 Hz on the first channel and 400 Hz on the second, in a little noise of its own."""
        time = np.arange(round(seconds * rate))[:, None] / rate
        samples = 0.3 * np.sin(2 * np.pi * 200 * np.arange(1, channels + 1) * time)
        samples += np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.01, samples.shape)
        with self.file(name).open("wb") as file:
            soundfile.write(file, samples, rate, **options)
        return self.root / name

    def folders(self, speakers=5, each=4):
        for speaker in range(speakers):
            for index in range(each):
                self.audio(f"s{speaker}/s{speaker}u{index}.wav")
                self.text(f"s{speaker}/s{speaker}u{index}.txt", "One two.")

    def kaldi(self, **files):
        """A data directory of six utterances by three speakers; `files` replace or join its own."""
        names = [f"u{index}" for index in range(6)]
        for name in names:
            self.audio(f"wav/{name}.wav")
        usual = {
            "wav.scp": "".join(f"{name} wav/{name}.wav\n" for name in names),
            "text": "".join(f"{name} čaj {name}\n" for name in names),
            "utt2spk": "".join(f"{name} s{index // 2}\n" for index, name in enumerate(names)),
        }
        for name, content in (usual | {name.replace("_scp", ".scp"): c for name, c in files.items()}).items():
            self.text(name, content)

    def prepare(self, format="folder", **keys):
        keys.setdefault("path", None if "train" in keys else self.root)
        self.prepared = prepare(CorpusSettings(format=format, **keys), self.out, 2)
        return {split: read_utterances(self.out, split) for split in SPLITS}

    def utterances(self, format="folder", **keys):
        return {u.id: u for split in self.prepare(format, **keys).values() for u in split}

    def causes(self):
        rows = (self.out / "rejected.tsv").read_text(encoding="utf-8").splitlines()[1:]
        return {row.split("\t")[1]: row.split("\t")[3] for row in rows}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
