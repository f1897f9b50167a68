"""Which tokens of transcripts, lexicons and language models are words."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hubbub.text.files import read_lines
from hubbub.text.normalise import is_event, normalise
from hubbub.text.settings import TextSettings

START, END = "<s>", "</s>"
RESERVED = frozenset({START, END, "<unk>", "<eps>", "!sil"})


def is_word(token: str) -> bool:
    return token.lower() not in RESERVED and not is_event(token)


def spoken(tokens: Iterable[str]) -> list[str]:
    """Normalised tokens, less event tags and other tools' markers."""
    return [token for token in tokens if is_word(token)]


def headword(token: str, text: TextSettings) -> str | None:
    """The word that a lexicon's or model's token stands for in transcripts; None if not exactly one."""
    words = normalise(token, text, whole_words=True) if is_word(token) else []
    return words[0] if len(words) == 1 and is_word(words[0]) else None


def read_sentences(paths: Iterable[Path], text: TextSettings, encoding: str) -> Iterator[list[str]]:
    """The words of each line of the files, normalised as transcripts are."""
    for path in paths:
        for _, line in read_lines(path, encoding):
            yield spoken(normalise(line, text))


def is_numeral(word: str) -> bool:
    return any(map(str.isdigit, word)) and not any(map(str.isalpha, word))
