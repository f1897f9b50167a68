"""Put the pages together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from hubbub.files import write_text
from hubbub.report.page import corpus, curves, errors, results
from hubbub.report.page.markup import Content, Markup, joined, row, tag
from hubbub.report.page.run import RunResults
from hubbub.report.page.sample_cards import sample_cards
from hubbub.report.page.samples import LONGEST_SECONDS, choose_samples
from hubbub.report.render import counted

SAMPLES_PAGE = "samples.html"
# Text is escaped where it is written. Besides that, the browser is told to run nothing and fetch nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src data:"


def write_report(run: RunResults, samples: int, path: Path) -> None:
    """Write the report to `path`, and `samples` utterances, if any, to samples.html beside it."""

    def by_corpus(section: Callable[[RunResults, str], Content]) -> Markup:
        parts = {name: joined(section(run, name)) for name in run.corpora}
        return joined(
            (tag("h3", name) if len(parts) > 1 else None, part) for name, part in parts.items() if part
        )

    sections = {
        "Error rates": by_corpus(results.error_rates),
        **{f"Study: {name}": by_corpus(partial(results.study, name=name)) for name in run.studies},
        "Error analysis": by_corpus(errors.errors),
        "Events and backgrounds": by_corpus(results.detection),
        "Keywords and phones": row(by_corpus(results.extra_metrics), by_corpus(curves.spotting)),
        "Word penalty": by_corpus(curves.penalties),
        "Training": by_corpus(curves.training),
        "Corpus": by_corpus(corpus.contents),
    }
    filled = list(enumerate(title for title in sections if sections[title]))
    name = ", ".join(run.corpora)
    systems = counted(len({experiment.system for experiment in run.experiments}), "system")
    conditions = counted(len({experiment.condition for experiment in run.experiments}), "condition")
    about: list[Content] = [f"{systems} in {conditions}. This page holds no audio and no transcripts."]
    if samples:
        _write_samples(run, samples, path.with_name(SAMPLES_PAGE))
        about += [
            " Sample utterances are in a separate file, ",
            tag("a", SAMPLES_PAGE, href=SAMPLES_PAGE),
            ".",
        ]
    else:
        path.with_name(SAMPLES_PAGE).unlink(missing_ok=True)
    main = tag(
        "main",
        tag("h1", f"Speech recognition on {name}"),
        tag("p.note", about),
        tag("div.cards", results.headlines(run)),
        (tag("section", tag("h2", title), sections[title], id=f"s{n}") for n, title in filled),
    )
    links = tag("nav", tag("b", "hubbub"), (tag("a", title, href=f"#s{n}") for n, title in filled))
    _write_page(name, (links, main), path)


def _write_samples(run: RunResults, count: int, path: Path) -> None:
    samples = list(choose_samples(run, count))
    title = f"Samples from {', '.join(run.corpora)}"
    warning = (
        "This page holds participants' voices: the audio and transcripts of "
        f"{counted(len(samples), 'test utterance')}. Share it only if consent and licence allow."
    )
    note = (
        f"The samples last at most {LONGEST_SECONDS:g} s, and are spread evenly from the well to the badly "
        "recognised. Under an error, in red, is the word of the transcript."
    )
    _write_page(
        title,
        tag("main", tag("h1", title), tag("p.warning", warning), tag("p.note", note), sample_cards(samples)),
        path,
    )


def _write_page(title: str, body: Content, path: Path) -> None:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · hubbub"),
        tag("style", Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))),
    )
    write_text(path, f"<!doctype html>\n{tag('html', head, tag('body', body), lang='en')}\n")
