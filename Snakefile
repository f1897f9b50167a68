# hubbub: from a speech corpus to a Kaldi GMM-HMM recogniser and result tables.

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/plan.smk"


rule all:
    input:
        # Results are made from these too, so none may be missing. Features and lattices may.
        [own.done for own in plan.steps.values() if own.rule in ("check", "language", "train", "graph")],
        expand("results/details/{corpus}/rejected.tsv", corpus=plan.checks),
        [f"results/models/{corpus}/{system}/model.json" for corpus, system in plan.trials],
        "results/tables/wer.tsv",
        "results/report.html",
    localrule: True


include: "workflow/rules/corpus.smk"
include: "workflow/rules/conditions.smk"
include: "workflow/rules/language.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/decoding.smk"
include: "workflow/rules/fillers.smk"
include: "workflow/rules/results.smk"
