"""Training a model on the very recordings that it is to align, in one process and with no config."""

import logging
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hubbub.card import Card
from hubbub.corpus.convert import Converter
from hubbub.corpus.screening import screen_for_model
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.events.tags import read_tags
from hubbub.frontend.bottleneck import ENCODER_FILES
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.extract import extract, features_of
from hubbub.frontend.extractor import FeatureExtractor
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.inference.pronouncer import Pronouncer
from hubbub.inference.recordings import Recordings, path_of
from hubbub.inference.settings import Decoding
from hubbub.inference.stored import StoredModel
from hubbub.lang.build import pronounce_words
from hubbub.lang.lexicon import Lexicon, write_lexicon
from hubbub.lang.settings import LexiconSettings
from hubbub.lang.vocabulary import Vocabulary
from hubbub.text.settings import TextSettings
from hubbub.text.unspaced import settled
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Map, Material, Training
from hubbub.training.stages import train_stage
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

log = logging.getLogger(__name__)

LEAST_SECONDS = 60.0
"""Of speech to train from nothing."""


@dataclass(frozen=True)
class AlignerReport:
    guessed: Mapping[str, tuple[str, ...]]
    """The phones that were made up."""
    left_out: Mapping[str, str]
    """By utterance id, why it was not trained on."""


def train_aligner(
    recordings: Recordings,
    folder: Path,
    lexicon: LexiconSettings,
    start: StoredModel | None,
    conversions: Path,
    workers: Workers,
) -> AlignerReport:
    """Store a model without a decoding graph in `folder`. With `start`, that model is adapted."""
    if start:
        card = replace(start.card, backgrounds=None, spot_threshold=None, unadapted_spot_threshold=None)
        extractor = start.system.extractor
        extractor.open()
    else:
        text = settled(recordings.settings.text, (entry.text for entry in recordings.entries))
        card = Card(Frontend(), Decoding(), None, text, spelling=lexicon.without_files, vowels=lexicon.vowels)
        extractor = SpectralExtractor(card.frontend)
    speakers = _usable(recordings, card.text, conversions, workers)
    words = {word for utterances in speakers for utterance in utterances for word in utterance.words}
    encoding = recordings.settings.encoding
    if start:
        pronouncer = Pronouncer(start, lexicon.files, encoding)
        pronounced, guessed = pronouncer(words), pronouncer.guessed
    else:
        pronounced, guessed = pronounce_words(lexicon, words, card.text, encoding)
    data = _training_set(speakers, pronounced, extractor, workers)
    trained = TrainedStage(start.system.acoustic) if start else None
    if not start and sum(utterance.duration for utterance in data.utterances) < LEAST_SECONDS:
        raise InputError(
            f"Training takes at least {LEAST_SECONDS:g} s of speech. Name a model to adapt instead."
        )
    for stage in [Map()] if start else Training(refine_boundaries=True).new_stages():
        log.info("Training: %s", stage.name)
        trained = train_stage(stage, data, trained, workers)
        trained.require_enough(data, recordings.settings.max_rejected)
    assert trained
    if start:
        pronounced = Lexicon({**start.lexicon.entries, **pronounced.entries})
    _store(trained, pronounced, card, start, folder)
    return AlignerReport(guessed, trained.left_out(data))


def _usable(
    recordings: Recordings, text: TextSettings, conversions: Path, workers: Workers
) -> list[list[Utterance]]:
    """Each speaker's utterances that have audio, and that nobody talks over."""
    entries = [entry for entry in recordings.entries if not entry.left_out]
    items = screen_for_model(
        entries, recordings.settings, text, Converter(conversions), workers.count, transcribed=True
    )
    speakers = defaultdict(list)
    for item in items:
        if item.utterance.audio and not (item.rejected or item.left_out):
            speaker = item.entry.speaker or str(path_of(item.entry))
            speakers[speaker].append(replace(item.utterance, speaker=speaker))
    if not speakers:
        raise InputError(
            "No recording has both usable audio and a transcript, so there is nothing to train on."
        )
    return list(speakers.values())


def _training_set(
    speakers: list[list[Utterance]], lexicon: Lexicon, extractor: FeatureExtractor, workers: Workers
) -> TrainingSet:
    utterances = [utterance for each in speakers for utterance in each]
    frames = list(workers.map(lambda utterance: extract(extractor, utterance), utterances))
    raw = features_of(frames, np.repeat(np.arange(len(speakers)), list(map(len, speakers))))
    transcripts = [read_tags(utterance.words, Material().events) for utterance in utterances]
    features = normalise_speakers(raw, extractor.settings)
    return TrainingSet(utterances, features, transcripts, lexicon, extractor, np.arange(len(utterances)))


def _store(
    trained: TrainedStage, lexicon: Lexicon, card: Card, start: StoredModel | None, folder: Path
) -> None:
    """An earlier model's files stay until the new one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as name:
        draft = Path(name)
        trained.model.save(draft)
        write_lexicon(lexicon, draft / "lexicon.txt")
        Vocabulary.of(lexicon).write(draft / "words.txt")
        if start and card.frontend.encoder:
            for file in ENCODER_FILES:
                shutil.copyfile(start.folder / file, draft / file)
        card.write(draft)
        for path in draft.iterdir():
            path.replace(folder / path.name)
