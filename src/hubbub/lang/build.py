"""Make a corpus's lexicon and language model from its options."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from hubbub.errors import InputError
from hubbub.lang import ngrams
from hubbub.lang.arpa import write_arpa
from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.espeak import speak
from hubbub.lang.g2p import G2p
from hubbub.lang.graphemes import spell
from hubbub.lang.lexicon import Guesses, Lexicon, Pronunciation, check_phone_count, format_guesses
from hubbub.lang.perplexity import Perplexity
from hubbub.lang.pieces import Segmentation
from hubbub.lang.settings import LexiconSettings, Lm, Ngram, Stress
from hubbub.lang.stress import restress
from hubbub.lang.words import read_sentences, spoken
from hubbub.text.settings import TextSettings
from hubbub.text.unspaced import settled

MAX_WORD_LENGTH = 100  # Characters. A longer token is a web address or unsegmented text, and gets no guess.


def build_lexicon(
    settings: LexiconSettings,
    words: Iterable[str],
    text: TextSettings,
    encoding: str,
    guessed_path: Path,
    stress: Stress = Stress(),
) -> Lexicon:
    """Pronunciations for `words`, less tags and words that cannot be pronounced.

    `guessed_path` gets G2P's guesses as a lexicon file, with a comment for each word that was left out.
    """
    lexicon, guessed = pronounce_words(settings, words, text, encoding)
    guessed_path.write_text(format_guesses(guessed), encoding="utf-8")
    return restress(lexicon, stress, settings.vowels)


def pronounce_words(
    settings: LexiconSettings, words: Iterable[str], text: TextSettings, encoding: str
) -> tuple[Lexicon, Guesses]:
    listed: dict[str, tuple[Pronunciation, ...]] = {}
    for path in settings.files:
        listed.update(read_dictionary(path, text, encoding).entries)
    wanted = sorted(spoken(set(words)))
    missing = [word for word in wanted if word not in listed]
    rules = settings.without_files
    made = make_up(missing, rules, text, lambda: G2p(Lexicon(listed))) if rules or settings.g2p else {}
    listed.update({word: (Pronunciation(phones),) for word, phones in made.items() if phones})
    lexicon = Lexicon({word: listed[word] for word in wanted if word in listed})
    if not lexicon.entries:
        raise InputError(f"`lexicon: {settings.lexicon}` gives no word of the transcripts a pronunciation.")
    check_phone_count(lexicon.phones, f"`lexicon: {settings.lexicon}`", "Use a lexicon with fewer phones.")
    return lexicon, {word: made.get(word, ()) for word in missing if not (rules and word in listed)}


def make_up(
    words: Iterable[str], rules: LexiconSettings | None, text: TextSettings, g2p: Callable[[], G2p]
) -> Guesses:
    """By the rules of spelling or of eSpeak or, without any, by G2P."""
    short = [word for word in words if len(word) <= MAX_WORD_LENGTH]
    if not rules:
        return g2p().guess(short) if short else {}
    return spell(short, rules, text) if rules.lexicon == "graphemes" else speak(short, rules.language or "")


def build_lm(
    lm: Lm,
    sentences: Iterable[Sequence[str]],
    dev_sentences: Iterable[Sequence[str]],
    text: TextSettings,
    encoding: str,
    path: Path,
    segmentation: Segmentation | None = None,
) -> Mapping[str, float]:
    """Write the model at `path` as an ARPA file in normalised words, with no tags and no `<unk>`.

    Returns `ngrams` and, if the dev sentences hold words, their `perplexity` and `oov_rate` in percent.
    """
    if isinstance(lm, Path):
        entries = ngrams.given(lm, text, encoding)
    elif isinstance(lm, Ngram):
        entries = ngrams.trained(training_text(lm, sentences, text, encoding), lm, segmentation or {})
    else:
        words = sorted(spoken(set(chain.from_iterable(sentences))))
        entries = ngrams.loop(words) if lm == "loop" else ngrams.isolated(words)
    dev = Perplexity(map(spoken, dev_sentences))
    count = write_arpa(dev.watch(entries), path)
    return {"ngrams": count, **dev.figures()}


def training_text(
    lm: Ngram, transcripts: Iterable[Sequence[str]], text: TextSettings, encoding: str
) -> Iterator[list[str]]:
    """The words of each transcript, and then of each line of the model's other text."""
    transcripts = list(transcripts)
    text = settled(text, map(" ".join, transcripts))
    return chain(map(spoken, transcripts), read_sentences(lm.texts, text, encoding))
