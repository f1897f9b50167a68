# From a corpus to manifests and features.


rule check:
    """Read a corpus into manifests, and find all that is wrong with it."""
    input:
        needs("check"),
    output:
        "work/check/{key}/done",
    log:
        "logs/check/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(2000),
        runtime=raised(60),
    params:
        step=step("check"),
        code=code_digest("corpus text"),
    message:
        "check {params.step.label}"
    script:
        "../../scripts/check.py"


rule extract:
    """Compute features."""
    input:
        needs("extract"),
    output:
        "work/extract/{key}/done",
    log:
        "logs/extract/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(2000),
        runtime=raised(120),
    params:
        step=step("extract"),
        code=code_digest("frontend"),
    message:
        "extract {params.step.label}"
    script:
        "../../scripts/extract.py"
