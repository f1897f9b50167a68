"""Put the sections together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from hubbub.files import write_text
from hubbub.report.page import corpus, curves, errors, results
from hubbub.report.page.listening import listening
from hubbub.report.page.markup import Content, Markup, joined, row, tag
from hubbub.report.page.run import Run
from hubbub.report.page.samples import choose_samples
from hubbub.report.wer_view import some

# Text is escaped where it is written. Besides that, the browser is told to run nothing and fetch nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src data:"


def write_report(run: Run, samples: int, path: Path) -> None:
    """`samples` is the number of utterances whose audio is embedded."""

    def by_corpus(part: Callable[[Run, str], Content]) -> Content:
        parts = {name: joined(part(run, name)) for name in run.corpora}
        return [(tag("h3", name) if len(parts) > 1 else None, own) for name, own in parts.items() if own]

    sections: dict[str, Content] = {
        "Error rates": by_corpus(results.error_rates),
        **{f"Study: {name}": by_corpus(partial(results.study, name=name)) for name in run.studies},
        "Samples": listening(list(choose_samples(run, samples))),
        "Speakers and confusions": by_corpus(errors.errors),
        "Events and backgrounds": by_corpus(results.detection),
        "Keywords and phones": by_corpus(
            lambda *own: row(results.extra_figures(*own), curves.spotting(*own))
        ),
        "Word penalty": by_corpus(curves.penalties),
        "Training": by_corpus(curves.training),
        "Corpus": by_corpus(corpus.contents),
    }
    filled = {title: own for title, content in sections.items() if (own := joined(content))}
    name, conditions = ", ".join(run.corpora), {cell.condition for cell in run.cells}
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{name} · hubbub"),
        tag("style", Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))),
    )
    main = tag(
        "main",
        tag("h1", f"Speech recognition on {name}"),
        tag("p.note", f"{some(len(run.systems), 'system')} in {some(len(conditions), 'condition')}."),
        tag("div.cards", results.headlines(run)),
        (tag("section", tag("h2", title), own, id=f"s{n}") for n, (title, own) in enumerate(filled.items())),
    )
    links = tag("nav", tag("b", "hubbub"), (tag("a", title, href=f"#s{n}") for n, title in enumerate(filled)))
    write_text(path, f"<!doctype html>\n{tag('html', head, tag('body', links, main), lang='en')}\n")
