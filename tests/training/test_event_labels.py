from dataclasses import replace

import pytest

from hubbub.corpus.manifests import read_utterances, write_utterances
from hubbub.errors import InputError
from hubbub.events.settings import Events
from hubbub.frontend.source import Source
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Material, Stage
from hubbub.training.stages import train_stage
from hubbub.workers import Workers


def tagged(trained, folder, tag):
    """The demo corpus with `tag` after the last word of every fifth utterance."""
    utterances = read_utterances(trained.folder / "manifests", "train")
    utterances[::5] = [replace(u, words=(*u.words, tag)) for u in utterances[::5]]
    write_utterances(folder, "train", utterances)
    return Source(folder, trained.folder, trained.folder / "lexicon")


def test_corpora_with_coarse_and_fine_tags_train_together(trained, tmp_path):
    sources = [
        tagged(trained, tmp_path / "fine", "<br>"),
        tagged(trained, tmp_path / "coarse", "[breath|smack]"),
    ]
    data = TrainingSet.load(sources, Material())
    result = train_stage(Stage("mono"), data, None, Workers(2))
    assert list(result.model.hmms.phones.events) == ["breath", "smack"]
    half = len(data.utterances) // 2
    fine, coarse = result.event_labels[-1][:half:5], result.event_labels[-1][half::5]
    assert fine == [[(len(words) - 1, ("breath",))] for words in data.transcripts[:half:5]]
    assert {classes for [(_, classes)] in coarse} <= {("breath",), ("smack",)}


def test_an_event_that_nobody_marked_is_added_only_on_request(trained):
    """The event model learns the first word of some utterances, which four transcripts then leave out."""
    words = trained.data.transcripts
    common = max(
        {sentence[0] for sentence in words}, key=lambda first: sum(sentence[0] == first for sentence in words)
    )
    marked = [(("hum",), *sentence[1:]) if sentence[0] == common else sentence for sentence in words]
    forgotten = [n for n, sentence in enumerate(words) if sentence[0] == common][:4]
    for n in forgotten:
        marked[n] = marked[n][1:]
    for add, expected in ((False, set()), (True, {(0, ("hum",))})):
        data = replace(trained.data, transcripts=marked, material=Material(Events(add=add)))
        labels = train_stage(Stage("mono"), data, None, Workers(2)).event_labels[-1]
        assert {mark for n in forgotten for mark in labels[n] if mark[0] == 0} == expected


def test_a_similar_phone_that_does_not_exist_is_named(trained, tmp_path):
    data = TrainingSet.load(
        [tagged(trained, tmp_path, "[breath]")], Material(Events(start="phone", like={"breath": "qq"}))
    )
    with pytest.raises(InputError, match="there is no phone qq"):
        train_stage(Stage("mono"), data, None, Workers())
