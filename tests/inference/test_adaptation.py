from dataclasses import replace

import numpy as np

from hubbub.evaluation.decoding import decode
from hubbub.evaluation.sets import EvaluationSet
from hubbub.frontend.source import Source
from hubbub.inference import adaptation
from hubbub.inference.adaptation import ENOUGH_FRAMES, adapt
from hubbub.inference.aligner import make_aligner
from hubbub.inference.recogniser import Recogniser
from hubbub.kaldi.lattice import best_words, weighted
from hubbub.scoring.sclite import count_errors
from hubbub.training.settings import Map
from hubbub.training.stages import train_stage
from hubbub.workers import Workers


def errors(trained, **settings):
    recogniser = Recogniser(trained.system(**settings), trained.graph, Workers(2))
    found = recogniser.lattices(recogniser.adapt(trained.test.features))
    words = [
        [trained.vocabulary.words[w] for w in best_words(weighted(lattice, 14, 0))] for lattice, _ in found
    ]
    return sum(
        c.errors
        for c in count_errors(list(zip((u.words for u in trained.test.utterances), words, strict=True)))
    )


def test_mllr_alone_removes_errors(trained):
    assert errors(trained, adapt=False, mllr=True) < errors(trained, adapt=False)


def test_mllr_is_added_unasked_only_where_there_is_enough_speech_and_it_fits(trained, monkeypatch):
    monkeypatch.setattr(adaptation, "ENOUGH_FOR_MLLR", 800)
    fitting = trained.system().acoustic
    means = fitting.gmm.means  # A bend, which no one affine transform undoes.
    bent = replace(fitting, gmm=replace(fitting.gmm, means=means + 0.4 * np.abs(means[:, :1])))

    def has_mllr(model, utterances, **settings):
        recogniser = Recogniser(trained.system(model, **settings), trained.graph, Workers())
        return recogniser.adapt(trained.data.features.part(range(utterances))).transform(0).mllr is not None

    assert has_mllr(bent, 7)
    assert not has_mllr(fitting, 7)
    assert not has_mllr(bent, 1)
    assert not has_mllr(bent, 7, mllr=False)


def test_the_group_that_is_chosen_is_mostly_the_speakers_own(trained):
    model = train_stage(Map("voice"), trained.data, trained.stages["sat"], Workers(2)).model
    speech = Recogniser(trained.system(model), trained.graph, Workers(2)).adapt(trained.test.features)
    right = [speech.transform(n).group == u.metadata["voice"] for n, u in enumerate(trained.test.utterances)]
    assert np.mean(right) >= 0.75


def test_supervision_never_uses_an_utterances_own_transcript(trained):
    system, features = trained.system(), trained.data.features.part(range(7))

    def adapted(transcripts):
        aligner = make_aligner(system, transcripts, features.bounds, trained.data.lexicon, Workers())
        return adapt(system, features, aligner.best_path, Workers(), crossed=True)

    transcripts = trained.data.transcripts[:7]
    before, after = adapted(transcripts), adapted([transcripts[0][::-1], *transcripts[1:]])
    np.testing.assert_array_equal(before.transform(0).affine, after.transform(0).affine)
    assert not np.allclose(before.transform(6).affine, after.transform(6).affine)


def test_a_speaker_with_too_little_speech_stays_unadapted(trained):
    recogniser = Recogniser(trained.system(), trained.graph, Workers())
    for utterances, expected in ((range(2), False), (range(7), True)):
        speech = recogniser.adapt(trained.data.features.part(utterances), least_frames=ENOUGH_FRAMES)
        assert speech.transform(0).has_fmllr == expected


def test_a_shard_without_speakers_decodes_nothing(trained, tmp_path):
    source = Source(trained.folder / "manifests", trained.folder)
    nobody = EvaluationSet.load(source, "test", trained.system(), part=range(7, 7))
    decoded = decode(Recogniser(trained.system(), trained.graph, Workers()), nobody, tmp_path / "lattices")
    assert len(decoded.timeline) == 0
