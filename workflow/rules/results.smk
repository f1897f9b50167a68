# Everything under results/, where names are readable.

from hubbub.conditions.settings import CLEAN
from hubbub.plan.build import TESTED_SPLITS


report: "../report/workflow.rst"


def reported(wildcards):
    steps = list(plan.checks.values())
    for each in plan.trials.values():
        steps += [*each.stages, *each.scores.values(), *each.extras]
        steps += [score.lattices.features.manifests for score in each.scores.values()]
    return list(dict.fromkeys(step.done for step in steps))


def tested(wildcards):
    """Each corpus, system and condition, with the folders of its score, its manifests and its extras."""
    rows = []
    for each in plan.trials.values():
        extras = {CLEAN: [str(step.folder) for step in each.extras]} if each.extras else {}
        for condition in each.scores | extras:
            score = each.scores.get(condition)
            folders = score and str(score.folder), score and str(score.lattices.features.manifests.folder)
            rows.append((each.corpus, each.name, condition, *folders, extras.get(condition, [])))
    return rows


def stage_folders(wildcards):
    return {
        key: [(step.stage.name, str(step.folder)) for step in each.stages]
        for key, each in plan.trials.items()
    }


rule tables:
    """Gather all scores into the tables and the report."""
    input:
        reported,
    output:
        tables=report(
            expand("results/tables/{name}.tsv", name="wer metrics speakers breakdown significance".split()),
            caption="../report/tables.rst",
            category="Tables",
        ),
        views=report(
            expand("results/tables/{name}.{kind}", name=["wer", *plan.roster.views], kind=["md", "tex"]),
            caption="../report/views.rst",
            category="For a paper",
        ),
        page=report("results/report.html", caption="../report/page.rst", category="Report"),
    log:
        "logs/tables.log",
    threads: 1
    resources:
        mem_mb=raised(2000),
        runtime=raised(30),
    params:
        tested=tested,
        splits=TESTED_SPLITS,
        stages=stage_folders,
        corpora={name: str(check.folder) for name, check in plan.checks.items()},
        breakdowns={name: corpus.breakdown for name, corpus in plan.config.corpora.items()},
        rates=plan.roster.rates,
        samples=plan.config.report_samples,
        views=plan.roster.views,
        view_text=repr(plan.roster.views),  # Snakemake compares only plain values.
        code=code_digest("report"),
    script:
        "../../scripts/tables.py"


rule export:
    """Store a system's model, and what it recognised."""
    input:
        lambda wildcards: [
            step.done for step in (*trial(wildcards).scores.values(), *trial(wildcards).extras)
        ],
    output:
        "results/models/{corpus}/{system}/model.json",
    log:
        "logs/export/{corpus}/{system}.log",
    threads: 1
    resources:
        mem_mb=raised(500),
        runtime=raised(10),
    params:
        trial=trial,
        # The default profile ignores a changed list of inputs, yet a system may go back to older steps.
        made_from=made_from,
    script:
        "../../scripts/export.py"


def described(wildcards):
    return {CLEAN: plan.checks[wildcards.corpus], **plan.trained_on[wildcards.corpus]}


rule describe:
    """List a corpus's rejected utterances and, if it marks events, their rates."""
    input:
        lambda wildcards: [manifests.done for manifests in described(wildcards).values()],
    output:
        "results/details/{corpus}/rejected.tsv",
    log:
        "logs/describe/{corpus}.log",
    threads: 1
    resources:
        mem_mb=raised(1000),
        runtime=raised(60),
    params:
        manifests=lambda wildcards: {name: str(step.folder) for name, step in described(wildcards).items()},
    script:
        "../../scripts/describe.py"
