"""Every measurement of docs/figures.md, by name. Each gives one table of text."""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from bench import SYSTEMS, Bench
from dialogues import split_of
from runs import figures_of, hubbub, p_values

from hubbub.report.render import format_p_value

STUDY_ENCODER = "openai/whisper-base"
"""Studies encode each condition anew, so they take a smaller encoder than `best` does."""
_TUTOR = {"spot": {}, "assess": True}
_DECIMALS = {"phone_pcc": 2, "gop_pcc": 2, "word_pcc": 2, "rtf": 4, "ins": 0}


def labelled(tables: Mapping[str, pd.DataFrame], column: str) -> pd.DataFrame:
    return pd.concat(tables, names=[column, "row"]).reset_index(column)


def as_text(table: pd.DataFrame, decimals: int = 1) -> pd.DataFrame:
    """A column whose name ends in that of a metric gets that metric's decimals."""

    def column_as_text(column: pd.Series) -> pd.Series:
        places = _DECIMALS.get(str(column.name).split()[-1], decimals)
        return column.map(
            lambda value: f"{value:z.{places}f}" if isinstance(value, float) else value, "ignore"
        )

    return table.apply(column_as_text)


def race(bench: Bench, corpus: str, *flags: str) -> pd.DataFrame:
    paths = (bench.data / corpus, bench.work / "race" / corpus, f"--kaldi={bench.data / 'kaldi'}")
    return labelled({corpus: bench.script("against_kaldi", corpus, *paths, *flags)}, "corpus")


def accuracy(bench: Bench, corpus: str, systems: Mapping[str, object]) -> pd.DataFrame:
    run = bench.run(corpus, systems=systems)
    dev = figures_of(run, "dev").set_index("system")
    test = figures_of(run).set_index("system")
    columns = {"dev WER": dev["wer"], "test WER": test["wer"], "from": test["ci_low"], "to": test["ci_high"]}
    table = pd.DataFrame(columns | {"test CER": test["cer"]}).reset_index()
    return as_text(labelled({corpus: table}, "corpus"))


def preset_accuracy(bench: Bench, corpus: str, system: str) -> pd.DataFrame:
    return accuracy(bench, corpus, {system: SYSTEMS[system]})


def by_condition(run: Path, metrics: Mapping[str, str], against: str | None = None) -> pd.DataFrame:
    """A row for each corpus and system. `metrics` has those of each condition, with spaces between them."""
    figures = figures_of(run).set_index(["corpus", "system", "condition"])
    columns: dict[str, pd.Series] = {}
    for condition, names in metrics.items():
        tested = figures.xs(condition, level="condition")
        columns |= {f"{condition} {name}": tested[name].astype(float) for name in names.split()}
        if against and condition != "clean":
            p = p_values(run, against).xs(condition, level="condition")
            columns[f"{condition}: p against {against}"] = p.map(format_p_value)
    table = pd.DataFrame(columns).reindex(figures.index.droplevel("condition").unique())
    return as_text(table.dropna(how="all").reset_index())


def study(
    bench: Bench,
    name: str,
    corpora: str,
    encoder: str | None,
    metrics: Mapping[str, str],
    against: str | None,
) -> pd.DataFrame:
    table = by_condition(bench.run(corpora, studies=[name], study_encoder=encoder), metrics, against)
    return table[table["system"] != "default"] if name != "lvcsr" else table


def learners(bench: Bench, corpus: str, system: str) -> pd.DataFrame:
    figures = figures_of(bench.run(corpus, systems={system: SYSTEMS[system] | _TUTOR}))
    metrics = ["fom", "fom_network", "fom_lattice", "phone_pcc", "faults_caught", "perfect_rejected"]
    return as_text(figures.filter(["corpus", "system", *metrics]))


def rare_keywords(bench: Bench, corpus: str, system: str) -> pd.DataFrame:
    """The 30 commonest test words of six letters or more that training lacks."""
    splits = {
        split: split_of(bench.config(corpus), bench.scratch("splits", corpus), split)
        for split in ("train", "test")
    }
    seen = {word for utterance in splits["train"] for word in utterance.words}
    counts = Counter(word for u in splits["test"] for word in u.words if word not in seen and len(word) > 5)
    spot = {"words": sorted(counts, key=lambda word: (-counts[word], word))[:30]}
    figures = figures_of(bench.run(corpus, systems={system: SYSTEMS[system] | {"spot": spot}}))
    return as_text(figures[["corpus", "system", "fom_oov"]])


def single_prompts(bench: Bench, corpus: str, system: str) -> pd.DataFrame:
    model = bench.model(corpus, system, assess=True)
    phones = model.parents[2] / "details" / corpus / system / "clean/test/phones.tsv"
    table = on_split(bench, "single_prompts", corpus, model, f"--phones={phones}", "--every=5")
    return labelled({system: table}, "system")


def native_words(bench: Bench, corpus: str, system: str) -> pd.DataFrame:
    model = bench.model(corpus, system, assess="phone_scores" in bench.corpus(corpus))
    table = bench.script("native_words", model, bench.data / "timit", bench.scratch("timit"), _lexicon(bench))
    return labelled({corpus: labelled({system: table}, "system")}, "trained on")


def _lexicon(bench: Bench) -> str:
    return f"--lexicon={bench.data / 'librispeech/lexicon.txt'}"


def on_split(bench: Bench, script: str, corpus: str, model: Path, *flags: str) -> pd.DataFrame:
    return bench.script(script, model, bench.config(corpus), bench.scratch("splits", corpus), *flags)


def interviews(bench: Bench, script: str, corpus: str, *flags: str) -> pd.DataFrame:
    return labelled(
        {corpus: on_split(bench, script, corpus, bench.model(corpus, "default"), *flags)}, "corpus"
    )


def boundaries(bench: Bench, model: Path, *flags: str) -> pd.DataFrame:
    return bench.script(
        "boundaries", bench.data / "timit", bench.scratch("boundaries"), model, _lexicon(bench), *flags
    )


def boundaries_of_aligner(bench: Bench) -> pd.DataFrame:
    aligner = bench.work / "aligner"
    shutil.rmtree(aligner, ignore_errors=True)
    flags = (_lexicon(bench), f"--output={aligner}", f"--cores={bench.cores}")
    hubbub("align", "--train", bench.data / "librispeech/train", *flags)
    return boundaries(bench, aligner / "model").assign(system="align --train")


def against_mfa(bench: Bench, corpus: str, lexicon: str, *flags: str) -> pd.DataFrame:
    options = (f"--lexicon={bench.data / corpus / lexicon}", f"--mfa={bench.data / 'mfa'}", *flags)
    return bench.script("against_mfa", bench.config(corpus), bench.scratch("mfa", corpus), *options)


def boundaries_of_mfa(bench: Bench) -> pd.DataFrame:
    against_mfa(bench, "librispeech", "lexicon.txt", "--splits=train")
    mfa = (f"--mfa={bench.data / 'mfa'}", f"--mfa-model={bench.work / 'mfa/librispeech/mfa-model.zip'}")
    table = boundaries(bench, bench.work / "mfa/librispeech/hubbub-train/model", *mfa)
    return table[table["system"] == "MFA"]


def against_whisper(bench: Bench, corpus: str, language: str, count: int) -> pd.DataFrame:
    hypotheses = (
        bench.model(corpus, "best").parents[2] / "details" / corpus / "best/clean/test/hypotheses.txt"
    )
    paths = (bench.config(corpus), hypotheses, bench.scratch("whisper", corpus))
    table = bench.script("against_whisper", *paths, f"--language={language}", f"--utterances={count}")
    return labelled({corpus: table}, "corpus")


def with_kaldi(bench: Bench, direction: str) -> pd.DataFrame:
    """The import needs the recipe that `race-librispeech` leaves."""
    work = bench.work / f"kaldi-{direction}"
    shutil.rmtree(work, ignore_errors=True)
    sources = [bench.work / "race/librispeech/peer"]
    if direction == "export":
        run = bench.run(
            "librispeech", systems={"default": {"decode": {"mllr": False, "speaking_rate": False}}}
        )
        sources = [bench.work / "configs/librispeech/run.yaml", run]
    table = bench.script("with_kaldi", direction, *sources, work, f"--kaldi={bench.data / 'kaldi'}")
    return labelled({"hubbub's" if direction == "export" else "Kaldi's": table}, "model")


def mismatches(bench: Bench) -> pd.DataFrame:
    corpora = ("librispeech", "speechocean762")
    tables = {c: bench.script("mismatches", bench.config(c), bench.scratch("mismatches", c)) for c in corpora}
    return labelled(tables, "corpus")


def large_vocabulary(bench: Bench) -> pd.DataFrame:
    config = bench.race_files("librispeech") / "config.yaml"
    shutil.rmtree(bench.work / "vocabulary", ignore_errors=True)
    return bench.script(
        "large_vocabulary", config, bench.model("librispeech", "default"), bench.work / "vocabulary"
    )


def for_each(
    name: str, measure: Callable[[Bench, str, str], pd.DataFrame], *corpora: str
) -> dict[str, Callable[[Bench], pd.DataFrame]]:
    """A measurement for each corpus and system."""

    def bound(corpus: str, system: str) -> Callable[[Bench], pd.DataFrame]:
        return lambda bench: measure(bench, corpus, system)

    return {f"{name}-{corpus}-{system}": bound(corpus, system) for corpus in corpora for system in SYSTEMS}


_ONE_SENTENCE_IN_13 = {"best_on_20_minutes": {"preset": "best", "train": {"share": 0.075}}}
_WITH_SINGLETONS = {"default": {}, "with_singletons": {"lm": {"singletons": True}}}
_NAMES = f"--names={Path(__file__).with_name('librispeech_names.txt')}"
_EVENTS = {"clean": "wer", "events": "wer ins event_f1 event_f1_any_class label_accuracy rtf"}
_BACKGROUNDS = {"clean": "wer", "music": "wer", "mixed": "wer background_accuracy"}
_FILLERS = {"clean": "wer", "isolated": "wer", "disfluent": "wer"}
_STUDIES = {
    ("backgrounds", "librispeech"): (_BACKGROUNDS, None),
    ("backgrounds", "indonesian"): (_BACKGROUNDS, None),
    ("events", "librispeech"): (_EVENTS, "tags_ignored"),
    ("events", "an4"): (_EVENTS, "tags_ignored"),
    ("fillers", "librispeech+speechocean762"): (_FILLERS, None),
    ("frontends", "an4"): (dict.fromkeys(("wm", "mm", "hm"), "wer"), None),
    ("lvcsr", "librispeech"): ({"clean": "wer", "minus18": "wer"}, None),
}

MEASUREMENTS: dict[str, Callable[[Bench], pd.DataFrame]] = {
    "race-an4": lambda bench: race(bench, "an4", "--jobs", "2", "3", "4"),
    "race-librispeech": lambda bench: race(bench, "librispeech", "--best"),
    **for_each("accuracy", preset_accuracy, "an4", "indonesian", "killkan", "librispeech", "speechocean762"),
    "accuracy-20-minutes": lambda bench: accuracy(bench, "librispeech", _ONE_SENTENCE_IN_13),
    "privacy": lambda bench: accuracy(bench, "speechocean762", _WITH_SINGLETONS),
    "whisper-killkan": lambda bench: against_whisper(bench, "killkan", "es", 25),
    "whisper-librispeech": lambda bench: against_whisper(bench, "librispeech", "en", 25),
    "whisper-speechocean762": lambda bench: against_whisper(bench, "speechocean762", "en", 50),
    **for_each("boundaries", lambda bench, *names: boundaries(bench, bench.model(*names)), "librispeech"),
    "boundaries-aligner": boundaries_of_aligner,
    "boundaries-mfa": boundaries_of_mfa,
    "mfa-an4": lambda bench: against_mfa(bench, "an4", "etc/an4.dic"),
    "kaldi-export": lambda bench: with_kaldi(bench, "export"),
    "kaldi-import": lambda bench: with_kaldi(bench, "import"),
    "mismatches": mismatches,
    "speakers-an4": lambda bench: interviews(bench, "speakers", "an4"),
    "speakers-librispeech": lambda bench: interviews(bench, "speakers", "librispeech"),
    "hour": lambda bench: interviews(bench, "speakers", "librispeech", "--hour"),
    "names-librispeech": lambda bench: interviews(bench, "added_words", "librispeech", _NAMES),
    "names-killkan": lambda bench: interviews(bench, "added_words", "killkan"),
    "confidences-librispeech": lambda bench: interviews(bench, "confidences", "librispeech"),
    "confidences-killkan": lambda bench: interviews(bench, "confidences", "killkan"),
    **for_each("learners", learners, "librispeech", "speechocean762"),
    **for_each("rare-keywords", rare_keywords, "speechocean762"),
    **for_each("single-prompts", single_prompts, "speechocean762"),
    **for_each("natives", native_words, "librispeech", "speechocean762"),
    **{
        f"{kind}-{name}-{corpora.partition('+')[0]}": partial(
            study, name=name, corpora=corpora, encoder=encoder, metrics=metrics, against=against
        )
        for (name, corpora), (metrics, against) in _STUDIES.items()
        for kind, encoder in (("study", None), ("encoder", STUDY_ENCODER))
    },
    "scorer": lambda bench: bench.script("scorer", bench.model("librispeech", "default")),
    "scaling": lambda bench: bench.script("scaling", bench.config("librispeech"), bench.scratch("scaling")),
    "g2p": lambda bench: bench.script("g2p", bench.data / "librispeech/lexicon.txt"),
    "large-corpus": lambda bench: bench.script("large_corpus", bench.scratch("large")),
    "large-vocabulary": large_vocabulary,
}
