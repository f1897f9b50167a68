"""Pronunciations from eSpeak NG's letter-to-sound rules."""

import re
import shutil
import subprocess
import unicodedata
from collections.abc import Iterable

from hubbub.errors import InputError

STRESS = {"ˈ": "1", "ˌ": "2"}
BATCH = 2000  # Words a call.
SWITCH = re.compile(r"\([a-z][-\w]*\)")  # As `(en)`, around a word that eSpeak takes for foreign.
# In the trace: no rule fitted a letter, and its name was looked up.
NAMED = re.compile(r"^Translate '(.)'\nFound: '", re.MULTILINE)
# Brackets would let a word pass for eSpeak's phoneme input, and the rest would end a clause inside it.
UNSPOKEN = re.compile(r"[][<>!?;()\x00-\x1f]|[.,:](?!\d)")


def check_espeak(language: str) -> None:
    """Raise InputError unless eSpeak NG is installed and has this language."""
    if not shutil.which("espeak-ng"):
        raise InputError(
            "`lexicon: espeak` needs the program espeak-ng, which is not on the PATH. Install it "
            "(`sudo apt install espeak-ng`, or `brew install espeak-ng`), or use `lexicon: graphemes`."
        )
    # eSpeak itself takes a misspelt `en-uss` for British English without a word.
    voices = _run(["--voices"], "")[1:]
    names = {voice.split()[1] for voice in voices} | set(re.findall(r"\((\S+) \d+\)", " ".join(voices)))
    if language.lower() not in map(str.lower, names):
        near = sorted(name for name in names if name[:2] == language[:2].lower())
        hint = f" It has {', '.join(near)}." if near else ""
        raise InputError(
            f"eSpeak NG has no `language: {language}`.{hint} `espeak-ng --voices` lists them all."
        )


def speak(words: Iterable[str], language: str) -> dict[str, tuple[str, ...]]:
    """Each word's IPA phones, with stress as a trailing 1 or 2.

    A word gets none if eSpeak says nothing, reads it in another language, or names one of its letters.
    """
    check_espeak(language)
    todo = list(words)
    unknown = _named_letters({letter for word in todo for letter in word}, language)
    lines = [line for i in range(0, len(todo), BATCH) for line in _transcribe(todo[i : i + BATCH], language)]
    return {
        word: ()
        if SWITCH.search(line) or unknown.intersection(word) or _is_spelt_out(word, line)
        else _phones(line)
        for word, line in zip(todo, lines, strict=True)
    }


def _is_spelt_out(word: str, line: str) -> bool:
    """As English reads a Cyrillic word: each letter's name is a word."""
    return word.isalpha() and word.islower() and not word.isascii() and len(line.split()) >= len(word) > 1


def _named_letters(characters: set[str], language: str) -> set[str]:
    """The letters that this language has no rule for, so that eSpeak says "Chinese letter" or the like."""
    letters = sorted(
        c for c in characters if not c.isascii() and unicodedata.category(c) in ("Ll", "Lu", "Lo")
    )
    if not letters:
        return set()
    trace = _run(["-q", "-s", "440", "-b", "1", "-X", "-v", language], "".join(f"{c}\n" for c in letters))
    return set(NAMED.findall("\n".join(trace)))


def _transcribe(words: list[str], language: str) -> list[str]:
    """A line for each word. A word that gives several lines is found by halving the batch."""
    script = "".join(f"{UNSPOKEN.sub(' ', word)}\n" for word in words)
    # eSpeak makes the sound even when it is quiet, so fast speech is less work.
    lines = _run(["-q", "-s", "440", "-b", "1", "--ipa", "--sep=_", "-v", language], script)
    if len(words) == 1:
        return [" ".join(lines)]
    if len(lines) == len(words):
        return lines
    half = len(words) // 2
    return _transcribe(words[:half], language) + _transcribe(words[half:], language)


def _phones(line: str) -> tuple[str, ...]:
    phones = []
    stress = ""
    for symbol in re.findall(r"[ˈˌ]|[^\s_ˈˌ]+", line):
        if symbol in STRESS:
            stress = STRESS[symbol]
        elif phone := symbol.replace("-", ""):  # A hyphen marks a vowel that takes no stress.
            phones.append(unicodedata.normalize("NFC", phone) + stress)
            stress = ""
    return tuple(phones)


def _run(arguments: list[str], script: str) -> list[str]:
    done = subprocess.run(
        ["espeak-ng", *arguments], input=script, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise InputError(f"espeak-ng failed with status {done.returncode}: {done.stderr.strip()[-500:]}")
    return done.stdout.split("\n")[:-1]
