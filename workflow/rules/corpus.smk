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
        code=code("check"),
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
        code=code("extract"),
    message:
        "extract {params.step.label}"
    script:
        "../../scripts/extract.py"


use rule extract as extract_shard with:
    output:
        shard_output("extract"),
    log:
        "logs/extract/{key}.shards/{round}-{member}.log",
    params:
        step=step("extract"),
        member=member,
    message:
        "extract {params.step.label}, shard {wildcards.member} of round {wildcards.round}"
