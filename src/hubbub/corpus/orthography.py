"""What `hubbub check` says about how the transcripts are written, and what normalisation made of that."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from hubbub.corpus.entry import Entry
from hubbub.corpus.screening import Screened
from hubbub.corpus.settings import CorpusSettings
from hubbub.errors import InputError
from hubbub.text.files import read_lines
from hubbub.text.markup import strip_markup
from hubbub.text.normalise import TAG, dropped_characters, is_event
from hubbub.text.settings import TextSettings
from hubbub.text.unspaced import is_unspaced, settled

_SHOWN = 10
_RARE = 0.1  # A script with a smaller share of the letters may be a slip.
# Cyrillic, Greek and phonetic letters that look like Latin ones, and the usual mix-ups within one script.
_LOOK_ALIKE = str.maketrans(
    "аеорсухіјѕһԁԛԝәӏёїӓӧ" + "αεικνορυ" + "ǝɡşţðʼʻʾꞌ" + "يىكةہھ",
    "aeopcyxijshdqwəlëïäö" + "aɛikvopu" + "əgșțđ''''" + "ییکههه",
)
# Joiners, Arabic and Hebrew vowel points, and stress marks that have no composed form.
_OPTIONAL_MARKS = dict.fromkeys([0x200C, 0x200D, 0x301, 0x670, *range(0x64B, 0x653), *range(0x591, 0x5BE)])


def describe_orthography(items: Sequence[Screened], settings: CorpusSettings) -> Iterator[str]:
    """Lines for the check's report."""
    items = [item for item in items if not item.left_out]
    text = settings.text
    spoken = [strip_markup(item.entry.text, text) for item in items]
    if marked := [item.entry for item, line in zip(items, spoken, strict=True) if line != item.entry.text]:
        yield (
            f"Speaker labels, remarks or CHAT codes are taken for markup in {len(marked):,} transcripts, "
            f"such as {marked[0].origin}."
        )
    yield from _dropped(Counter(token for line in spoken for token in TAG.sub(" ", line).split()), text)
    if settled(text, spoken).unspaced == "characters":
        yield "Each character of a script without spaces is a word. `text.unspaced` can change that."
    words = Counter(word for item in items for word in item.utterance.words if not is_event(word))
    yield from _look_alikes(words)
    yield from _stray_scripts(words, items, settings.encoding)


def _dropped(tokens: Counter[str], text: TextSettings) -> Iterator[str]:
    dropped = Counter[str]()
    inside = Counter[str]()
    examples: dict[str, str] = {}
    for token, count in tokens.most_common():
        if token.isascii() and token.isalnum():
            continue
        lost, words = dropped_characters(token, text)
        edges = (
            token[: len(token) - len(token.lstrip("".join(lost)))] + token[len(token.rstrip("".join(lost))) :]
        )
        for character, times in lost.items():
            dropped[character] += count * times
            if words and times > edges.count(character) and not any(map(is_unspaced, token)):
                inside[character] += count
                examples.setdefault(character, f"{_quoted(token[:40])} as {_quoted(' '.join(words)[:40])}")
    if dropped:
        listed = ", ".join(f"{_name(character)} {count:,}" for character, count in dropped.most_common(40))
        yield f"Characters dropped from the transcripts: {listed}."
    for character, count in inside.most_common(_SHOWN):
        yield f"  {_name(character)} is inside {count:,} words, which reads {examples[character]}."
    if inside:
        yield "  If one of these is a letter, list it in `text.letters`."


def _look_alikes(words: Counter[str]) -> Iterator[str]:
    groups = defaultdict(list)
    for word, _ in words.most_common():
        groups[word.translate(_LOOK_ALIKE).translate(_OPTIONAL_MARKS)].append(word)
    if pairs := [
        f"{_quoted(rare)}: {_quoted(usual)}" for usual, *others in groups.values() for rare in others
    ]:
        yield f"Warning: {len(pairs):,} words look like commoner ones. Join those that are one word:"
        yield f"  text: {{replace: {{{', '.join(pairs[: 5 * _SHOWN])}}}}}"


def _stray_scripts(words: Counter[str], items: Sequence[Screened], encoding: str) -> Iterator[str]:
    letters = Counter[str]()
    for word, count in words.items():
        for character in word:
            letters[character] += count
    scripts = Counter[str]()
    for character, count in letters.items():
        scripts[_script(character)] += count
    del scripts[""]
    for script, count in scripts.most_common()[1:]:
        if count < _RARE * scripts.total():
            strays = {word for word in words if script in map(_script, word)}
            found = [
                (item.entry, word) for item in items for word in strays.intersection(item.utterance.words)
            ]
            yield f"Warning: {count:,} letters are {script}, while most are {scripts.most_common(1)[0][0]}:"
            for entry, word in sorted(found, key=lambda pair: (pair[0].origin, pair[1]))[:_SHOWN]:
                stray = next(character for character in word if _script(character) == script)
                yield f"  {_place(entry, stray, encoding)}: {_quoted(word[:40])} has U+{ord(stray):04X}."


@cache
def _script(character: str) -> str:
    """Empty for what is no letter, or is at home in any script."""
    if unicodedata.category(character) not in ("Ll", "Lu", "Lo"):
        return ""
    script = unicodedata.name(character, " ").split(" ")[0].title()
    aliases = {"Hiragana": "CJK", "Katakana": "CJK", "Cjk": "CJK", "Masculine": "", "Feminine": ""}
    return aliases.get(script, script)


def _place(entry: Entry, letter: str, encoding: str) -> str:
    """A transcript in a file of its own has no line in its origin."""
    with suppress(InputError, OSError):
        for number, line in read_lines(Path(entry.origin), encoding):
            if letter in line.lower():
                return f"{entry.origin}:{number}"
    return f"{entry.origin}, at {entry.start:g} s" if entry.end is not None else entry.origin


def _name(character: str) -> str:
    is_visible = character.isprintable() and unicodedata.category(character)[0] != "M"
    return f"`{character}`" if is_visible else f"U+{ord(character):04X}"


def _quoted(text: str) -> str:
    """As YAML reads it, with invisible characters spelt out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in json.dumps(text, ensure_ascii=False))
