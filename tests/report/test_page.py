import json
import os
import random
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

import numpy as np
import pytest
import soundfile

from hubbub.corpus.manifests import write_utterances
from hubbub.corpus.utterance import Audio, Mark, Utterance
from hubbub.report.page.charts import Axis, Line, line_chart
from hubbub.report.page.document import write_report
from hubbub.report.page.errors import count_confusions
from hubbub.report.page.run import Run
from hubbub.report.page.samples import choose_samples
from hubbub.report.settings import View
from hubbub.report.tables import Cell, write_tables
from hubbub.scoring.annotations import write_ctm, write_rttm
from hubbub.scoring.outcome import Word, score
from hubbub.scoring.tsv import write_tsv

ODD = "\"'><script>document.title='ran'</script><img/src=x>"
"""Stands in every place that takes text from a user."""


def made(folder, seconds=1.0, count=6):
    """A run in which utterance n of `good` has n % 3 errors. All are segments of one recording."""
    soundfile.write(folder / "a.wav", np.sin(np.arange(int(8000 * seconds * count))) / 2, 8000)
    audio = Audio(folder / "a.wav", 8000, int(8000 * seconds * count))
    said = ("=one", "[cough]", ODD, "řeč")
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
    cells = []
    for split in ("train", "dev", "test"):
        write_utterances(folder, split, utterances)
    for system, split in ((s, split) for s in (ODD, "good") for split in ("dev", "test")):
        own = folder / str(len(cells))
        heard = {
            u.id: [Word(text, 0.3 * k, 0.2, 1) for k, text in enumerate(versions[n % 3])]
            for n, u in enumerate(utterances)
        }
        score(utterances, heard if system == "good" else {}, 1, {}, own)
        write_ctm(utterances, [[Mark(ODD, 0.2, 0.3)]] * count, own / "events.ctm")
        write_rttm(
            utterances, [[Mark("clean", 0, 0.55), Mark(ODD, 0.55, 1)]] * count, own / "backgrounds.rttm"
        )
        write_tsv(
            own / "penalty_curve.tsv", ["word_penalty", "accuracy", "del", "sub", "ins"], [(0, 80, 5, 10, 5)]
        )
        write_tsv(own / "roc.tsv", ("method", "false_alarms", "hit_rate"), [(ODD, 0, 50), (ODD, 10, 90)])
        phones = [
            (u.id, 1, ODD, *p) for u in utterances for p in (("A", 0, 1.9, "A", 2), ("B", -3, 0.2, ODD, ""))
        ]
        write_tsv(
            own / "phones.tsv",
            ["utterance", "word_number", "word", "phone", "gop", "score", "heard", "expert"],
            phones,
        )
        (own / "metrics.json").write_text(json.dumps({"fom": 71.5}))
        cells.append(Cell(ODD, system, "clean", split, own, (own,), folder))
    (folder / "curve.json").write_text("[-90, -85, NaN, -84]")
    rejected = [("train", ODD, "rejected", "missing audio: /home/me/x.wav", "/home/me/x.wav")]
    write_tsv(folder / "rejected.tsv", ["split", "id", "outcome", "cause", "audio"], rejected)
    studies = {"mine": [View(title=ODD, note=ODD, systems=(ODD, "good"), conditions=("clean",), against=ODD)]}
    contests = write_tables(cells, {ODD: ["gender"]}, folder / "tables", studies)
    return Run(cells, contests, {ODD: folder}, {(ODD, ODD): [("mono", folder)]}, studies)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return made(tmp_path_factory.mktemp("run"))


def page(run, folder, samples=3):
    write_report(run, samples, folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def tags(text):
    found, parser = Counter(), HTMLParser()
    parser.handle_starttag = lambda name, _: found.update([name])
    parser.feed(text)
    return found


def test_every_section_is_there_and_users_text_stays_text(run, tmp_path):
    text = page(run, tmp_path)
    assert re.findall("<h2>(.*?)</h2>", text) == [
        "Error rates",
        "Study: mine",
        "Samples",
        "Speakers and confusions",
        "Keywords and phones",
        "Word penalty",
        "Training",
        "Corpus",
    ]
    assert tags(text)["audio"] == 3
    assert not tags(text).keys() & {"script", "img"}
    assert "missing audio" in text and "71.5" in text
    assert "/home/me" not in text and str(run.corpora[ODD]) not in text
    assert text == page(run, tmp_path)


def test_without_samples_no_audio_is_embedded(run, tmp_path):
    text = page(run, tmp_path, samples=0)
    assert "base64" not in text and "Samples" not in text


def test_samples_span_the_errors_of_the_best_system_and_have_their_own_marks(run):
    samples = list(choose_samples(run, 3))
    assert [(s.cell.system, s.scored.counts.errors) for s in samples] == [("good", n) for n in range(3)]
    assert samples[2].pairs == [("=one", ""), (ODD, ODD), ("řeč", "řeč"), ("", "too")]
    for sample in samples:
        assert [m.start for m in (*sample.words, *sample.events)] == pytest.approx([0, 0.3, 0.6, 0.2])
        assert [phone["phone"] for phone in sample.phones] == ["A", "B"]
    assert len(list(choose_samples(run, 100))) == 6


def test_a_transcript_is_coloured_by_background_with_events_errors_and_phones_marked(run, tmp_path):
    card = ElementTree.fromstring(re.findall("<article>.*?</article>", page(run, tmp_path))[1])
    shown = [(e.get("class"), e.text) for e in card.find("p[@class='words']").iter() if e.text]
    assert shown == [(None, "=one"), ("event", ODD), (None, ODD), ("c0", "rat"), (None, "řeč")]
    phones = [(e.get("class"), e.text) for e in card.find("p[@class='phones']").iter("i")]
    assert phones == [("good", "A"), ("poor", f"B→{ODD}")]


def test_long_recordings_are_not_embedded(tmp_path):
    assert "base64" not in page(made(tmp_path, seconds=31, count=1), tmp_path)


def test_confusions_add_up_to_the_errors(run):
    outcome = run.contests[1].outcomes["good"]
    counts = count_confusions(outcome, run.cells[3].folder)
    assert counts == {("řeč", "rat"): 2, ("=one", ""): 2, ("", "too"): 2}
    assert counts.total() == outcome.counts.errors


def test_the_system_shown_is_chosen_on_dev(run):
    dev, test = run.contests
    swapped = replace(dev, outcomes=dict(zip(dev.outcomes, reversed(dev.outcomes.values()), strict=True)))
    assert replace(run, contests=[swapped, test]).ranked(test) == [ODD, "good"]


def test_an_axis_spans_any_values_with_a_few_ticks():
    rng = random.Random(0)
    for _ in range(500):
        centre, spread = rng.choice([0, -90, 1e4]), rng.choice([0, 10 ** rng.uniform(-8, 5)])
        values = [centre + spread * rng.uniform(-1, 1) for _ in range(rng.randint(1, 4))]
        axis = Axis.over(values, 0, 100)
        assert 2 <= len(axis.ticks) <= 8
        assert all(-0.01 <= axis(value) <= 100.01 for value in values)


def test_a_long_curve_is_thinned_but_keeps_its_ends():
    chart, _ = line_chart([Line("a", [(n, n) for n in range(10_001)], "c0")], "x", "y")
    points = ElementTree.fromstring(chart).find("polyline").get("points").split()
    assert len(points) < 130
    assert (points[0], points[-1]) == ("52.0,184.0", "300.0,10.0")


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


def test_chromium_draws_the_page_and_loads_its_audio(demo_run, run, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    page(run, tmp_path)
    demo = (demo_run / "results/report.html").as_uri()
    pages = [(demo, 1280), (demo, 400), ("report.html", 1280)]
    (tmp_path / "look.html").write_text(ONLOOKER.replace("PAGES", json.dumps(pages)))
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
    wide, narrow, odd = seen = json.loads(re.search("SEEN (.*) END", log)[1])
    assert [(s["overflows"], s["flat"], s["lost"], s["scripts"]) for s in seen] == [(False, 0, 0, 0)] * 3
    assert len(wide["seconds"]) == 6 and all(2 < seconds < 11 for seconds in narrow["seconds"])
    assert wide["colours"] == 3  # Music, applause and neither.
    assert odd["title"] == f"{ODD} · hubbub"
    assert odd["seconds"] == pytest.approx([1] * 3, abs=0.2)


def test_the_demos_report_shows_events_and_phones_and_fetches_nothing(demo_run):
    text = (demo_run / "results/report.html").read_text(encoding="utf-8")
    assert '<span class="event">' in text and '<p class="phones">' in text
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="([^"]{0,9})', text))
    assert str(demo_run) not in text and len(text) < 400_000


def test_snakemakes_report_holds_the_tables_and_the_page(demo_run, tmp_path):
    copy = shutil.copytree(demo_run, tmp_path / "run", ignore=shutil.ignore_patterns("*.wav", "frames"))
    command = [sys.executable, "-m", "hubbub.cli", "demo", "-d", copy, "--report", tmp_path / "all.zip"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    held = Counter(Path(name).name for name in zipfile.ZipFile(tmp_path / "all.zip").namelist())
    assert [held[name] for name in ("report.html", "wer.tsv", "wer.tex")] == [2, 1, 1]  # Its page, and ours.
