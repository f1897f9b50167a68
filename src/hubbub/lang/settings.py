"""Options of the lexicon and the language model."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, TypeGuard

from annotated_types import Ge, Le

from hubbub.options import Count, NonNegative, options

RULE = re.compile(
    r"\s*(?P<letters>\S+?)\s*->(?P<phones>[^/]*)(?:/(?P<before>[^_/]*)_(?P<after>[^_/]*))?",
)
MANY_UNKNOWN = 10.0
"""The percentage of dev's running words from which subwords are tried unasked."""

LexiconSource = Literal["graphemes", "espeak"] | Path


@options
class LexiconSettings:
    """Where pronunciations come from."""

    lexicon: LexiconSource = "graphemes"
    """A lexicon file in CMU, Kaldi or MFA style; `graphemes`, which takes letters for phones; or `espeak`."""
    language: str | None = None
    """The language for `lexicon: espeak`, such as `cs` or `en-us`; `espeak-ng --voices` lists them."""
    pronunciations: Path | None = None
    """A lexicon file of your own. Its entries replace those that `lexicon` gives for the same words."""
    g2p: bool = True
    """Guess the words that a lexicon file lacks, with a grapheme-to-phoneme model trained on that file."""
    digraphs: tuple[str, ...] = ()
    """For `graphemes`: runs of letters that are one phone, such as `[ch, dž]`."""
    rules: tuple[str, ...] = ()
    """For `graphemes`: rewrite rules, such as `x -> k s` or `c -> s / _ [ei]`. The first that fits wins."""

    vowels: tuple[str, ...] = ()
    """The phones that are vowels. By default, those that start with a vowel letter."""

    def __post_init__(self) -> None:
        if self.lexicon == "espeak" and not self.language:
            raise ValueError("`lexicon: espeak` needs a `language`, such as `language: cs`")
        if self.lexicon != "graphemes" and (self.digraphs or self.rules):
            raise ValueError("`digraphs` and `rules` need `lexicon: graphemes`")
        for digraph in self.digraphs:
            if len(digraph.split()) != 1:
                raise ValueError(f"the digraph {digraph!r} must be one run of letters, as in `[ch, sz]`")
        for rule in self.rules:
            if not RULE.fullmatch(rule) or not re.fullmatch(r"([^][]|\[[^][]+\])*", rule):
                raise ValueError(
                    f"the rule {rule!r} must read `letters -> phones` or `letters -> phones / before _ after`"
                )

    @property
    def files(self) -> list[Path]:
        """A later one's entries replace an earlier one's."""
        return [path for path in (self.lexicon, self.pronunciations) if isinstance(path, Path)]

    @property
    def without_files(self) -> "LexiconSettings | None":
        """What a stored model can keep: the rules, if it has any."""
        return None if isinstance(self.lexicon, Path) else replace(self, pronunciations=None)

    def with_source(self, lexicon: LexiconSource | None, language: str | None) -> "LexiconSettings":
        """Another source has other phones, so it takes none of the options that name phones."""
        language = language or self.language
        if lexicon in (None, self.lexicon):
            return replace(self, language=language)
        return LexiconSettings(lexicon=lexicon or self.lexicon, language=language, g2p=self.g2p)


@options
class Stress:
    """How stressed vowels are modelled."""

    vowels: Literal["tree", "units", "merged"] = "tree"
    """`tree` parts them from unstressed ones where that pays, `units` always, and `merged` never."""
    rule: Literal["marks", "monosyllables", "penultimate", "first", "last"] = "marks"
    """The stressed syllable: as the lexicon marks it (`AH1` or `ˈa`); the same, but with every word of one
    syllable stressed; or by its place in the word."""


@options
class Keywords:
    """Your own list or, without one, the most frequent training words."""

    words: tuple[str, ...] = ()
    """Words, phrases, or phones between slashes, such as `[river, good morning, /K AE T/]`."""
    file: Path | None = None
    """A file of them, one a line."""
    frequent: Annotated[int, Ge(1), Le(5000)] = 30
    """How many of the most frequent words to take."""
    phones: Count = 5
    """The phones that the shortest pronunciation of such a word must have."""

    @property
    def keywords(self) -> "Keywords":
        """These options alone, of a group that has more."""
        return Keywords(words=self.words, file=self.file, frequent=self.frequent, phones=self.phones)


@options
class Ngram:
    """A Kneser-Ney n-gram model of the training transcripts."""

    order: Annotated[int, Ge(1), Le(5)] = 3
    """The length of the longest n-gram."""
    text: Path | tuple[Path, ...] = ()
    """Files of more text to train on, one sentence a line, plain or gzipped."""
    prune: NonNegative = 0.0
    """Drop each n-gram whose loss adds less relative entropy than this, in nats. Try 1e-7; 0 keeps all."""
    singletons: bool = False
    """Keep the n-grams that occur only once. The model's graph then gives away the sentences of its text."""
    classes: bool = True
    """Let words that occur in the same places share their n-grams, in a text of up to 250,000 words."""
    units: Literal["words", "subwords"] | None = None
    """`subwords` spells rare and unseen words from pieces. By default dev chooses, if 10% of its running
    words or more are unknown; with fewer, it is `words`."""
    pieces: Annotated[int, Ge(1), Le(50_000)] = 1500
    """For `subwords`: how many pieces to learn, besides the single letters."""
    whole_from: Annotated[int, Ge(2)] = 5
    """For `subwords`: a word that occurs so often in the text stays whole."""

    @property
    def texts(self) -> tuple[Path, ...]:
        return (self.text,) if isinstance(self.text, Path) else self.text


Lm = Literal["loop", "isolated"] | Path | Ngram
"""The value of an `lm` key: any words in any order, one word an utterance, an ARPA file, or `Ngram()`."""


def dev_chooses_units(lm: Lm) -> TypeGuard[Ngram]:
    """Whether the config leaves it to dev to choose between words and subwords."""
    return isinstance(lm, Ngram) and lm.units is None
