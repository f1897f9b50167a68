"""The demo's system with events and backgrounds as Lhotse's cuts, in Lhotse's hands."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import Audio, Utterance
from hubbub.events.tags import split_at_words
from hubbub.transcript import Span, Transcript


@pytest.fixture(scope="module")
def cuts(export, tmp_path_factory):
    from lhotse import CutSet

    folder = tmp_path_factory.mktemp("cuts")
    assert export("lhotse", folder, "--system=robust") == 0
    splits = ("train", "dev", "test")
    return {split: CutSet.from_file(folder / f"cuts_{split}.jsonl.gz").to_eager() for split in splits}


def test_lhotse_validates_them_and_its_dataset_iterates_over_them(cuts):
    from lhotse import Fbank, validate
    from lhotse.dataset import K2SpeechRecognitionDataset, OnTheFlyFeatures, SimpleCutSampler

    for each in cuts.values():
        validate(each)
        validate(each.subset(first=3), read_data=True)
    dataset = K2SpeechRecognitionDataset(input_strategy=OnTheFlyFeatures(Fbank()))
    batches = [dataset[batch] for batch in SimpleCutSampler(cuts["dev"], max_duration=60)]
    assert sum(len(batch["inputs"]) for batch in batches) == len(cuts["dev"]) == 42
    supervisions = batches[0]["supervisions"]
    assert supervisions["word"] == [text.split() for text in supervisions["text"]]


def test_the_alignments_have_words_phones_events_and_backgrounds(cuts):
    supervisions = [cut.supervisions[0] for cut in cuts["train"]]
    for each in supervisions:
        words, phones = each.alignment["word"], each.alignment["phone"]
        assert [word.symbol for word in words] == split_at_words(each.text.split())[0]
        assert {word.start for word in words} < {phone.start for phone in phones}
        assert 0 <= phones[0].start < phones[-1].end <= each.duration

    def labels(tier):
        return {item.symbol for each in supervisions for item in each.alignment[tier]}

    assert labels("event") >= {"breath", "cough"}
    assert labels("background") >= {"music", "applause"}


def test_training_has_the_repaired_transcripts(cuts, demo_run):
    lines = (demo_run / "results/details/synthetic/robust/repaired.txt").read_text().splitlines()
    texts = {cut.id: cut.supervisions[0].text for cut in cuts["train"]}
    assert texts == dict(line.split("\t") for line in lines)


@pytest.mark.parametrize("channel", [1, None])
def test_a_part_of_a_stereo_recording_loads_as_the_model_had_it(tmp_path, channel):
    from lhotse import CutSet, Recording, validate

    from hubbub.export.cuts import make_cut

    path = tmp_path / "stereo.wav"
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * np.outer(np.arange(24000) / 8000, [300, 500])), 8000)
    audio = Audio(path, 8000, 24000, 2)
    utterance = Utterance(
        id="u", speaker="s", words=("a",), recording="r", start=1, duration=1.5, channel=channel, audio=audio
    )
    found = Transcript(path=Path(), duration=3, words=(Span("a", 1.25, 2.0),))
    CutSet([make_cut(utterance, Recording.from_file(path, "r"), found, 16000)]).to_file(tmp_path / "c.jsonl")
    [cut] = CutSet.from_file(tmp_path / "c.jsonl")
    validate(cut, read_data=True)
    [samples] = cut.load_audio()
    np.testing.assert_allclose(samples[200:-200], read_samples(utterance, 16000)[200:-200], atol=5e-3)
    if channel:
        [word] = cut.trim_to_alignments("word")
        assert (word.start, word.duration) == (1.25, 0.75)
