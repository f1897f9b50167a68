# Names under results/, for targets, for other workflows and for Snakemake's report.
# The steps write these files themselves, as Snakemake would first delete whatever has their names.


report: "../report/workflow.rst"


TABLES = expand("results/tables/{name}.tsv", name="wer metrics speakers breakdown significance".split())
VIEWS = expand("results/tables/{name}.{kind}", name=["wer", *plan.grid.views], kind=["md", "tex"])


rule report_files:
    input:
        jobs.markers([plan.tables]),
    output:
        report(update(TABLES), caption="../report/tables.rst", category="Tables"),
        report(update(VIEWS), caption="../report/views.rst", category="For a paper"),
        report(update("results/report.html"), caption="../report/page.rst", category="Report"),
        touch("work/.report_files"),
    params:
        made_by=jobs.markers([plan.tables]),


rule stored_model:
    input:
        lambda wildcards: jobs.markers([plan.exports[wildcards.corpus, wildcards.system]]),
    output:
        update("results/models/{corpus}/{system}/model.json"),
    params:
        made_by=lambda wildcards: jobs.markers([plan.exports[wildcards.corpus, wildcards.system]]),
