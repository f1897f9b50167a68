"""Everything under results/, where names are readable."""


rule tables:
    """Gather all scores."""
    input:
        [score.done for each in plan.trials.values() for score in each.scores.values()],
    output:
        expand("results/tables/{name}.tsv", name="wer metrics speakers breakdown significance".split()),
        multiext("results/tables/wer", ".md", ".tex"),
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
        code=code_digest("report"),
    script:
        "../../scripts/tables.py"


rule export:
    """Store a system's model, and what it recognised."""
    input:
        lambda wildcards: [score.done for score in trial(wildcards).scores.values()],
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


rule rejected:
    """List the utterances that a corpus's check left out."""
    input:
        lambda wildcards: plan.checks[wildcards.corpus].done,
    output:
        "results/details/{corpus}/rejected.tsv",
    log:
        "logs/rejected/{corpus}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=100,
        runtime=1,
    params:
        table=subpath(input[0], parent=True),
    shell:
        "cp {params.table:q}/rejected.tsv {output:q} 2> {log:q}"
