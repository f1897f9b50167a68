import json
import math
import os
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
import soundfile

from hubbub.corpus.manifests import read_utterances, write_utterances
from hubbub.corpus.utterance import Audio, Mark, Utterance
from hubbub.formats.ctm import write_ctm
from hubbub.formats.rttm import write_rttm
from hubbub.formats.tsv import read_tsv, write_tsv
from hubbub.report.page.document import write_report
from hubbub.report.page.run import RunResults
from hubbub.report.page.samples import choose_samples
from hubbub.report.settings import View
from hubbub.report.tables import Experiment, write_tables
from hubbub.scoring.scored_set import HypothesisWord, score

DEMO = Path(__file__).parents[2] / "demo/corpus"
ODD = "\"'><script>document.title='ran'</script><img/src=x>"
"""Stands in every place that takes text from a user."""


def made(folder, seconds=1.0, count=12, said=("=one", "[cough]", ODD, "řeč")):
    """A run in which utterance n of `good` has n % 3 errors. All are segments of one recording."""
    soundfile.write(folder / "a.wav", np.sin(np.arange(int(8000 * seconds * count))) / 2, 8000)
    audio = Audio(folder / "a.wav", 8000, int(8000 * seconds * count))
    utterances = [
        Utterance(
            id=f"-{n} {ODD}",
            speaker=f"s{n // 3}{ODD}",
            words=said,
            recording="a b",
            start=n * seconds,
            duration=seconds,
            metadata={"gender": f"{n % 2}{ODD}"},
            audio=audio,
        )
        for n in range(count)
    ]
    versions = [["=one", ODD, "řeč"], ["=one", ODD, "rat"], [ODD, "řeč", "too"]]
    experiments = []
    for split in ("train", "dev", "test"):
        write_utterances(folder, split, utterances)
    for system, split in ((s, split) for s in (ODD, "good") for split in ("dev", "test")):
        scores = folder / str(len(experiments))
        hypotheses = {
            u.id: [HypothesisWord(text, 0.3 * k, 0.2, 1) for k, text in enumerate(versions[n % 3])]
            for n, u in enumerate(utterances)
        }
        score(utterances, hypotheses if system == "good" else {}, 1, {}, scores, {"=one", ODD})
        write_ctm(utterances, [[Mark(ODD, 0.2, 0.3)]] * count, scores / "events.ctm")
        write_rttm(
            utterances, [[Mark("clean", 0, 0.55), Mark(ODD, 0.55, 1)]] * count, scores / "backgrounds.rttm"
        )
        write_tsv(
            scores / "penalty_curve.tsv",
            ["word_penalty", "accuracy", "del", "sub", "ins"],
            [(0, 80, 5, 10, 5)],
        )
        write_tsv(scores / "roc.tsv", ("method", "false_alarms", "hit_rate"), [(ODD, 0, 50), (ODD, 10, 90)])
        phones = [
            (u.id, 1, ODD, *p) for u in utterances for p in (("A", 0, 1.9, "A", 2), ("B", -3, 0.2, ODD, ""))
        ]
        write_tsv(
            scores / "phones.tsv",
            ["utterance", "word_number", "word", "phone", "gop", "score", "heard", "expert"],
            phones,
        )
        (scores / "metrics.json").write_text(json.dumps({"fom": 71.5}))
        experiments.append(Experiment(ODD, system, "clean", split, scores, (scores,), folder))
    (folder / "curve.json").write_text("[-90, -85, NaN, -84]")
    rejected = [("train", ODD, "rejected", "missing audio: /home/me/x.wav", "/home/me/x.wav")]
    write_tsv(folder / "rejected.tsv", ["split", "id", "outcome", "cause", "audio"], rejected)
    studies = {"mine": [View(title=ODD, note=ODD, systems=(ODD, "good"), conditions=("clean",), against=ODD)]}
    comparisons = write_tables(experiments, {ODD: ["gender"]}, folder / "tables", studies)
    return RunResults(experiments, comparisons, {ODD: folder}, {(ODD, ODD): [("mono", folder)]}, studies)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return made(tmp_path_factory.mktemp("run"))


def pages(run, folder, samples=3):
    """The text of each file that is written."""
    write_report(run, samples, folder / "pages/report.html")
    return {path.stem: path.read_text(encoding="utf-8") for path in (folder / "pages").iterdir()}


@pytest.fixture(scope="module")
def written(run, tmp_path_factory):
    return pages(run, tmp_path_factory.mktemp("written"))


def tags(text):
    found, parser = Counter(), HTMLParser()
    parser.handle_starttag = lambda name, _: found.update([name])
    parser.feed(text)
    return found


def test_every_section_is_there_and_users_text_stays_text(run, written):
    text = written["report"]
    assert re.findall("<h2>(.*?)</h2>", text) == [
        "Error rates",
        "Study: mine",
        "Error analysis",
        "Keywords and phones",
        "Word penalty",
        "Training",
        "Corpus",
    ]
    assert "missing audio" in text and "71.5" in text
    for page in written.values():
        assert not tags(page).keys() & {"script", "img"}
        assert "/home/me" not in page and str(run.corpora[ODD]) not in page


def test_the_pages_are_the_same_on_every_run_whatever_the_users_matplotlibrc(run, written, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert pages(run, tmp_path) == written


def test_voices_are_on_a_page_of_their_own_which_says_so(written):
    assert [tags(written[name])["audio"] for name in ("report", "samples")] == [0, 3]
    assert "base64" not in written["report"] and 'href="samples.html"' in written["report"]
    assert "voices: the audio and transcripts of 3 test utterances" in written["samples"]


def test_the_report_gives_away_no_sentence_not_even_through_its_errors_or_tags(tmp_path):
    said = ("zelda", "owes", "quentin", "rubles", "<shh_dont_tell_yvonne>")
    written = pages(made(tmp_path, count=1, said=said), tmp_path)
    assert all(word in written["samples"] for word in said[:4])
    assert not re.search("zelda|owes|quentin|rubles|yvonne", written["report"])
    assert "95% interval: too little data" in written["report"]


def test_without_samples_their_page_is_absent_even_if_an_earlier_run_wrote_it(run, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/samples.html").touch()
    written = pages(run, tmp_path, samples=0)
    assert list(written) == ["report"] and "samples.html" not in written["report"]


def test_samples_span_the_errors_of_the_best_system_and_have_their_own_marks(run):
    samples = list(choose_samples(run, 3))
    errors = [sum(reference != hypothesis for reference, hypothesis in s.pairs) for s in samples]
    assert errors == [0, 1, 2] and {s.experiment.system for s in samples} == {"good"}
    assert samples[2].pairs == [("=one", ""), (ODD, ODD), ("řeč", "řeč"), ("", "too")]
    for sample in samples:
        assert [m.start for m in (*sample.words, *sample.events)] == pytest.approx([0, 0.3, 0.6, 0.2])
        assert [phone["phone"] for phone in sample.phones] == ["A", "B"]
    assert len(list(choose_samples(run, 100))) == 12


def test_a_transcript_is_coloured_by_background_with_events_errors_and_phones_marked(written):
    card = ElementTree.fromstring(re.findall("<article>.*?</article>", written["samples"], re.DOTALL)[1])
    shown = [
        (e.get("class", e.get("style")), e.text) for e in card.find("p[@class='words']").iter() if e.text
    ]
    assert shown == [(None, "=one"), ("event", ODD), (None, ODD), ("--c:#0072b2", "rat"), (None, "řeč")]
    phones = [(e.get("class"), e.text) for e in card.find("p[@class='phones']").iter("i")]
    assert phones == [("good", "A"), ("poor", f"B→{ODD}")]


def test_long_recordings_are_not_embedded(tmp_path):
    assert "base64" not in pages(made(tmp_path, seconds=31, count=1), tmp_path)["samples"]


def table_rows(text):
    rows = re.findall("<tr>(.*?)</tr>", re.sub("[\u2068\u2069]", "", text))
    return [tuple(re.findall("<t[dh]>(.*?)</t[dh]>", row)) for row in rows]


def test_errors_are_listed_by_word_and_character_and_split_by_vocabulary(written):
    rows = table_rows(written["report"])
    assert {("řeč → rat", "4"), ("=one", "4"), ("too", "4"), ("ř → r", "4"), ("o", "8")} <= set(rows)
    assert {("Known", "24", "8", "33.3", "66.7"), ("Unknown", "12", "4", "33.3", "33.3")} <= set(rows)
    assert "too few errors to say" in written["report"]


@pytest.mark.parametrize("splits", [("dev", "test"), ("test",)])
@pytest.mark.parametrize("alone", [False, True])
def test_a_system_with_only_scores_is_shown_beside_ours_or_alone(run, tmp_path, splits, alone):
    utterances = read_utterances(run.corpora[ODD], "test")
    texts = {
        u.id: [HypothesisWord(text, math.nan, math.nan, math.nan) for text in u.words] for u in utterances
    }
    score(utterances, texts, math.nan, {}, tmp_path / "rival")
    experiments = [] if alone else list(run.experiments)
    experiments += [Experiment(ODD, "rival", "clean", split, tmp_path / "rival") for split in splits]
    comparisons = write_tables(experiments, {ODD: ["gender"]}, tmp_path / "tables", run.studies)
    row = list(read_tsv(tmp_path / "tables/wer.tsv"))[-1]
    assert [row[key] for key in ("system", "wer", "rtf", "cer", "oov")] == ["rival", "0.00", "", "0.00", ""]

    stages = {} if alone else {**run.stages, (ODD, "rival"): []}
    written = pages(
        replace(run, experiments=experiments, comparisons=comparisons, stages=stages), tmp_path, samples=1
    )
    assert "rival" in [row[0] for row in table_rows(written["report"])]
    assert not re.search(r"\b(nan|None)\b", written["report"])
    assert ("Errors of good on known" in written["report"]) == (not alone)
    assert tags(written["samples"])["audio"] == (not alone)


def test_without_spaces_cer_is_the_headline(tmp_path):
    report = pages(made(tmp_path, said=tuple("我们去看船")), tmp_path, samples=0)["report"]
    assert "</b> test CER" in report and "test WER" not in report


def test_the_system_shown_is_chosen_on_dev(run):
    dev, test = run.comparisons
    swapped = replace(
        dev, scored_sets=dict(zip(dev.scored_sets, reversed(dev.scored_sets.values()), strict=True))
    )
    assert replace(run, comparisons=[swapped, test]).ranked(test)[0].system == ODD


# The report forbids scripts, so this one looks on from a page of its own.
ONLOOKER = """<!doctype html><body><script>
const look = frame => new Promise(done => frame.onload = async () => {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const ready = audio => audio.readyState || audio.error
    || new Promise(go => audio.onloadedmetadata = audio.onerror = go);
  await Promise.all(all("audio").map(ready));
  done({
    title: page.title,
    seconds: all("audio").map(audio => audio.duration),
    overflows: page.documentElement.scrollWidth > frame.contentWindow.innerWidth,
    flat: all("svg").filter(svg => svg.checkVisibility() && svg.getBoundingClientRect().height < 10).length,
    colours: new Set(all(".words .word > span").map(word => getComputedStyle(word).backgroundColor)).size,
    lost: all("nav a").filter(link => !page.querySelector(link.hash)).length,
    scripts: all("script").length,
  });
});
const frames = PAGES.map(([src, width]) =>
  Object.assign(document.createElement("iframe"), {src, width, height: 800}));
Promise.all(frames.map(look)).then(seen => console.log("SEEN " + JSON.stringify(seen) + " END"));
document.body.append(...frames);
</script>"""


def test_chromium_draws_the_pages_and_loads_the_audio(demo_run, run, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    pages(run, tmp_path)
    folders = [
        ((demo_run / "results").as_uri(), 1280),
        ((demo_run / "results").as_uri(), 400),
        ("pages", 1280),
    ]
    frames = [(f"{folder}/{name}.html", width) for name in ("samples", "report") for folder, width in folders]
    (tmp_path / "look.html").write_text(ONLOOKER.replace("PAGES", json.dumps(frames)))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += (
        "--disable-component-update --disable-sync --allow-file-access-from-files --enable-logging=stderr"
    )
    flags += " --no-sandbox" * (os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", tmp_path / "look.html"]
    log = ""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        (patience := threading.Timer(120, browser.terminate)).start()
        for line in browser.stderr:
            log += line
            if "SEEN " in line:
                browser.terminate()
                break
        patience.cancel()
    assert "SEEN " in log and "Content Security Policy" not in log, log
    wide, narrow, odd, *_ = seen = json.loads(re.search("SEEN (.*) END", log)[1])
    assert [(s["overflows"], s["flat"], s["lost"], s["scripts"]) for s in seen] == [(False, 0, 0, 0)] * 6
    assert len(wide["seconds"]) == 6 and all(2 < seconds < 11 for seconds in narrow["seconds"])
    assert wide["colours"] == 3  # Music, applause and neither.
    assert odd["title"] == f"Samples from {ODD} · hubbub"
    assert odd["seconds"] == pytest.approx([1] * 3, abs=0.2)


def test_the_demos_pages_fetch_nothing_and_only_the_samples_hold_its_sentences(demo_run):
    report, samples = (
        (demo_run / f"results/{name}.html").read_text("utf-8") for name in ("report", "samples")
    )
    assert '<span class="event">' in samples and '<p class="phones">' in samples
    for text in (report, samples):
        links = re.findall('(?:src|href)="([^"]{0,12})', text)
        assert all(link.startswith(("#", "data:", "samples.html")) for link in links)
        assert str(demo_run) not in text and len(text) < 400_000
    shown = " ".join(re.findall("[a-z]+", re.sub("<[^>]*>", " ", report)))
    sentences = [path.read_text().lower().split() for path in DEMO.rglob("*.txt")]
    assert sentences and not any(" ".join(words[:4]) in shown for words in sentences)


def test_snakemakes_report_holds_the_tables_and_the_page(demo_run, tmp_path):
    copy = shutil.copytree(demo_run, tmp_path / "run", ignore=shutil.ignore_patterns("*.wav", "frames"))
    command = [sys.executable, "-m", "hubbub.cli", "demo", "-d", copy, "--report", tmp_path / "all.zip"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    held = Counter(Path(name).name for name in zipfile.ZipFile(tmp_path / "all.zip").namelist())
    assert [held[name] for name in ("report.html", "wer.tsv", "wer.tex")] == [2, 1, 1]  # Its page, and ours.
