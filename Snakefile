# hubbub: from a speech corpus to a Kaldi GMM-HMM recogniser and result tables.

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/plan.smk"


rule all:
    input:
        jobs.markers(plan.steps.values()),
        "work/.report_files",
    localrule: True


include: "workflow/rules/steps.smk"
include: "workflow/rules/results.smk"
