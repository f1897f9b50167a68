# Everything under results/, where names are readable.


rule tables:
    """Gather all scores."""
    input:
        [score.done for each in plan.trials.values() for score in (*each.scores.values(), *each.extras)],
    output:
        expand("results/tables/{name}.tsv", name="wer metrics speakers breakdown significance".split()),
        expand("results/tables/{name}.{kind}", name=["wer", *plan.roster.views], kind=["md", "tex"]),
    log:
        "logs/tables.log",
    threads: 1
    resources:
        mem_mb=raised(2000),
        runtime=raised(30),
    params:
        scores=[
            (each.corpus, each.name, condition, str(score.folder))
            for each in plan.trials.values()
            for condition, score in each.scores.items()
        ],
        breakdowns={name: corpus.breakdown for name, corpus in plan.config.corpora.items()},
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
    script:
        "../../scripts/export.py"


def described(wildcards):
    return {"clean": plan.checks[wildcards.corpus], **plan.trained_on[wildcards.corpus]}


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
