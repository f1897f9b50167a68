"""The commands with which docs/training.md has Kaldi decode with a stored model."""

import re
import shutil
from difflib import SequenceMatcher
from pathlib import Path

import pytest
import soundfile

from hubbub.corpus.audio import read_samples
from hubbub.kaldi.fst import write_fst
from hubbub.search.graphs import arpa_graph, compile_graph, make_lexicon_fst

PAGE = Path(__file__).resolve().parents[2] / "docs/training.md"


@pytest.mark.parametrize("stage", ["mono", "tri", "lda_mllt", "sat"])
def test_they_work_for_every_stage(trained, kaldi, stage):
    shutil.copytree(trained.folder / stage, kaldi.folder, dirs_exist_ok=True)
    hmms = trained.stages[stage].model.hmms
    grammar = arpa_graph(trained.folder / "arpa", trained.vocabulary, [["goats"]])
    graph = compile_graph(grammar, make_lexicon_fst(trained.data.lexicon, hmms.phones), hmms)
    write_fst(graph, kaldi.folder / "HCLG.fst")
    trained.vocabulary.write(kaldi.folder / "words.txt")
    utterances = trained.test.utterances[:4]
    for n, utterance in enumerate(utterances):
        soundfile.write(kaldi.folder / f"{n}.wav", read_samples(utterance, 16000), 16000)
    (kaldi.folder / "wav.scp").write_text("".join(f"{n} {n}.wav\n" for n in range(len(utterances))))
    section = PAGE.read_text().partition("## The stored model")[2]
    kaldi("\n".join(re.findall("^    (.*)", section, re.MULTILINE)))
    found = kaldi.integers("lattice-best-path --acoustic-scale=0.077 ark:lattices.ark ark,t:-")
    words = [trained.vocabulary.words[number] for numbers in found for number in numbers]
    assert SequenceMatcher(None, words, [word for each in utterances for word in each.words]).ratio() > 0.85
