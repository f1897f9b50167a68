import subprocess
import sys

import numpy as np

from hubbub.corpus.audio import read_samples
from hubbub.corpus.manifests import manifest_paths, read_utterances, write_utterances
from hubbub.corpus.utterance import Audio, Utterance


def test_lhotse_validates_the_manifests_and_hears_the_same_samples(bench):
    import lhotse

    audio = Audio(bench.audio("č.wav", 2, channels=2), 16000, 32000, 2)
    common = {"words": ("čaj", "[spk]"), "recording": "r", "start": 0.5, "duration": 1.0}
    utterances = [
        Utterance(id="b 1", speaker="a", channel=1, audio=audio, metadata={"gender": "f"}, **common),
        Utterance(id="a", speaker="b", channel=None, audio=audio, **common),
        Utterance(id="c", speaker="b", audio=None, **common),
    ]
    write_utterances(bench.out, "test", reversed(utterances))
    assert read_utterances(bench.out, "test") == utterances

    recordings, supervisions = map(lhotse.load_manifest, manifest_paths(bench.out, "test")[:2])
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    for ours, theirs in zip(utterances[:2], supervisions, strict=True):
        expected = recordings["r"].load_audio(theirs.channel, theirs.start, theirs.duration).mean(axis=0)
        np.testing.assert_allclose(read_samples(ours, 16000), expected, atol=1e-7)


def test_preparing_a_corpus_under_the_c_locale_imports_nothing_slow(bench):
    bench.kaldi()
    code = f"""
import sys, pathlib
from hubbub.corpus.prepare import prepare, CorpusSettings
root, out = map(pathlib.Path, sys.argv[1:])
splits = prepare(CorpusSettings(format="kaldi", path=root), out).splits
assert splits["test"][0].words[0] == {"čaj"!a}
assert not {{"lhotse", "torch", "pandas", "scipy"}} & set(sys.modules)
"""
    subprocess.run(["env", "LC_ALL=C", sys.executable, "-c", code, bench.root, bench.out], check=True)
