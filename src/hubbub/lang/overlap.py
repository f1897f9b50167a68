"""Check, before any training, that lexicon, language model and transcripts speak of the same words."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from hubbub.errors import InputError
from hubbub.lang.arpa import spellings
from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.espeak import speak
from hubbub.lang.graphemes import HAN_CHARACTER, spell
from hubbub.lang.lexicon import Lexicon, check_phone_count
from hubbub.lang.settings import MANY_UNKNOWN, LexiconSettings, Lm, Ngram, dev_chooses_units
from hubbub.lang.words import END, START, is_numeral, is_word, read_sentences, spoken
from hubbub.text.settings import TextSettings
from hubbub.text.unspaced import is_unspaced, settled

# The least share of running words that must be known.
MIN_OVERLAP = 0.3  # For a given file. One of another language matches fewer, by its short words.
MIN_TRAINED_OVERLAP = 0.1  # A little text of a highly inflected language covers few words, and rightly so.
MAX_UNPRONOUNCED = 0.1  # The share of running words that eSpeak may fail on.
ESPEAK_SAMPLE = 2000  # running words
EXAMPLES = 5


def check_overlap(
    lexicon_settings: LexiconSettings,
    lm: Lm,
    sentences_by_split: Mapping[str, Iterable[Sequence[str]]],
    text: TextSettings,
    encoding: str,
) -> list[str]:
    """Lines for the check's report, or one InputError with the faults of both lexicon and model."""
    splits = {split: list(sentences) for split, sentences in sentences_by_split.items()}
    counts = {split: _count(sentences) for split, sentences in splits.items()}
    text = settled(text, map(" ".join, splits.get("train", ())))
    checks: list[Callable[[], Iterator[str]]] = [
        lambda: _check_lexicon(lexicon_settings, counts.get("train", Counter()), text, encoding),
        lambda: _check_lm(lm, counts, text, encoding),
    ]
    report = []
    faults = []
    for check in checks:
        try:
            report += list(check())
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))

    everything = sum(counts.values(), Counter[str]())
    if numerals := Counter({word: n for word, n in everything.items() if is_numeral(word)}):
        report.append(
            f"Numerals: {numerals.total():,} in the transcripts, such as {_commonest(numerals)}. They stay "
            "words; write them out as spoken, or list them in `pronunciations`."
        )
    tested = [sentence for split, sentences in splits.items() if split != "train" for sentence in sentences]
    if lm == "isolated" and (others := sum(len(spoken(sentence)) != 1 for sentence in tested)):
        report.append(
            f"`lm: isolated` always gives one word; {others:,} dev and test utterances do not have one."
        )
    return report


def _check_lexicon(
    settings: LexiconSettings, train: Counter[str], text: TextSettings, encoding: str
) -> Iterator[str]:
    added = (
        read_dictionary(settings.pronunciations, text, encoding) if settings.pronunciations else Lexicon({})
    )
    unlisted = Counter({word: count for word, count in train.items() if word not in added.entries})
    if settings.lexicon == "espeak":
        yield from _check_espeak(settings.language or "", unlisted, train.total())
        return
    if isinstance(settings.lexicon, Path):
        given = read_dictionary(settings.lexicon, text, encoding)
        phones = set(given.phones)
        known = given.entries.keys() | added.entries.keys()
        fate = "G2P guesses the missing words" if settings.g2p else "missing words count as unknown"
        yield f"Lexicon: {len(known):,} words, {len(phones)} phones; {fate}."
        yield from _coverage(f"The lexicon {settings.lexicon}", known, "train", train, MIN_OVERLAP)
    else:
        spelt = spell(unlisted, settings, text)
        phones = set(chain.from_iterable(spelt.values()))
        check_phone_count(phones, "`lexicon: graphemes`", "This script needs a lexicon file or `espeak`.")
        yield f"Lexicon: graphemes, {len(phones)} phones: {' '.join(sorted(phones))}"
        if any(map(HAN_CHARACTER.search, spelt)):
            yield "  Han characters are read as in Mandarin. Give other languages a lexicon file."
        if silent := Counter({word: train[word] for word in sorted(spelt) if not spelt[word]}):
            yield f"  {len(silent):,} words have no letter to pronounce, such as {_commonest(silent)}."
    if new := sorted(set(added.phones) - phones):
        yield f"  Only {settings.pronunciations} has these phones, so check their spelling: {' '.join(new)}"


def _check_espeak(language: str, words: Counter[str], running_words: int) -> Iterator[str]:
    """Tries evenly spaced running words, as all of a large vocabulary would take long."""
    step = words.total() // ESPEAK_SAMPLE + 1
    sample = Counter(islice(words.elements(), 0, None, step))
    pronunciations = speak(sample, language)
    failed = Counter({word: count for word, count in sample.items() if not pronunciations[word]})
    share = min(step * failed.total() / max(running_words, 1), 1)
    finding = (
        f"has no {language} pronunciation for {share:.1%} of the running words in train, such as "
        f"{_commonest(failed)}: it changes language, names a letter or says nothing."
    )
    if share > MAX_UNPRONOUNCED:
        raise InputError(
            f"eSpeak NG {finding} Use another `language`, `lexicon: graphemes`, or `pronunciations`."
        )
    yield f"Lexicon: eSpeak NG, language {language}."
    if failed:
        yield f"  It {finding} A run lists them all in guessed-train.txt."


def _check_lm(lm: Lm, counts: Mapping[str, Counter[str]], text: TextSettings, encoding: str) -> Iterator[str]:
    if isinstance(lm, Path):
        known = set(spellings(lm, text, encoding).values()) - {START, END}
        name = f"The language model {lm}"
        least = MIN_OVERLAP
        yield f"Language model: {len(known):,} words."
    else:
        extra = read_sentences(lm.texts if isinstance(lm, Ngram) else (), text, encoding)
        known = set(chain(counts.get("train", ()), chain.from_iterable(extra)))
        name = "The language model's training text"
        least = 0 if isinstance(lm, Ngram) and lm.units == "subwords" else MIN_TRAINED_OVERLAP
        yield f"Language model: {f'{lm.order}-gram' if isinstance(lm, Ngram) else lm}, {len(known):,} words."
    for split, words in counts.items():
        if split != "train":
            yield from _coverage(name, known, split, words, least)
    dev = counts.get("dev", Counter())
    unknown = sum(count for word, count in dev.items() if word not in known)
    if isinstance(lm, Ngram) and lm.units == "subwords":
        yield "  It spells rare and unknown words from subwords."
    elif dev_chooses_units(lm) and 100 * unknown >= MANY_UNKNOWN * max(dev.total(), 1):
        yield "  A run also tries subwords, which can spell such words, and keeps what does better on dev."


def _coverage(
    name: str, known: Collection[str], split: str, words: Counter[str], least: float
) -> Iterator[str]:
    missing = Counter({word: n for word, n in words.items() if word not in known})
    if not missing:
        return
    share = missing.total() / words.total()
    if 1 - share < least:
        spare = sorted(word for word in known if word not in words)
        examples = ", ".join(repr(word[:40]) for word in spare[:: len(spare) // EXAMPLES + 1])
        raise InputError(
            f"{name} has only {1 - share:.1%} of the running words in {split}; {least:.0%} is the least that "
            f"can work. It lacks {_commonest(missing)}{f' and has {examples}' if spare else ''}. "
            "Check that both are of one language, spelling and encoding"
            f"{', and of the units that `text.unspaced` gives' * any(map(is_unspaced, missing))}."
        )
    yield (
        f"  It lacks {share:.1%} of the running words in {split} ({len(missing):,} distinct), "
        f"such as {_commonest(missing)}."
    )


def _count(sentences: Iterable[Sequence[str]]) -> Counter[str]:
    return Counter({word: n for word, n in Counter(chain.from_iterable(sentences)).items() if is_word(word)})


def _commonest(words: Counter[str]) -> str:
    return ", ".join(repr(word[:40]) for word, _ in words.most_common(EXAMPLES))
