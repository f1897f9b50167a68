from dataclasses import replace

import numpy as np
from hubbub.recognition.decoding import Split, decode
from hubbub.recognition.passes import Decoder

from hubbub.inference.settings import Decoding
from hubbub.kaldi.lattice import best_words, weighted
from hubbub.scoring.sclite import count_errors
from hubbub.training.settings import Map
from hubbub.training.stages import Trainer
from hubbub.workers import Workers


def errors(trained, **settings):
    decoder = Decoder(trained.stages["sat"].model, trained.graph, Decoding(**settings), Workers(2))
    found = decoder.lattices(decoder.adapt(trained.test.features))
    words = [
        [trained.vocabulary.words[w] for w in best_words(weighted(lattice, 14, 0))] for _, lattice, _ in found
    ]
    return sum(
        c.errors
        for c in count_errors(list(zip((u.words for u in trained.test.utterances), words, strict=True)))
    )


def test_mllr_alone_removes_errors(trained):
    assert errors(trained, adapt=False, mllr=True) < errors(trained, adapt=False)


def test_the_group_that_is_chosen_is_mostly_the_speakers_own(trained):
    model = Trainer(trained.data, Workers(2))(Map("voice"), trained.stages["sat"]).model
    speech = Decoder(model, trained.graph, Decoding(), Workers(2)).adapt(trained.test.features)
    assert (
        np.mean([speech.voice(n).group == u.metadata["voice"] for n, u in enumerate(trained.test.utterances)])
        >= 0.75
    )


def test_supervision_never_uses_an_utterances_own_transcript(trained):
    stage, features = trained.stages["sat"], trained.data.features.part(range(7))
    decoder = Decoder(stage.model, trained.graph, Decoding(), Workers())
    known = stage.alignment[: len(features.frames)]
    spoilt = np.where(np.arange(len(known)) < features.bounds[1], 0, known)
    before, after = (decoder.adapt(replace(features), known=labels) for labels in (known, spoilt))
    np.testing.assert_array_equal(before.voice(0).transforms, after.voice(0).transforms)
    assert not np.allclose(before.voice(6).transforms, after.voice(6).transforms)


def test_a_shard_without_speakers_decodes_nothing(trained, tmp_path):
    decoder = Decoder(trained.stages["sat"].model, trained.graph, Decoding(), Workers())
    split = Split(trained.test.utterances, trained.test.features)
    assert len(decode(decoder, split, range(7, 7), 0.0, tmp_path / "lattices").timeline) == 0
