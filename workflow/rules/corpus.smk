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
        **estimated(
            "check",
            mem_mb=Cost(4000),
            runtime=Cost(120),
        ),
    params:
        **given("check"),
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
        **estimated(
            "extract",
            mem_mb=Cost(2000, per_hour=4),
            runtime=Cost(10, per_hour=0.02, per_own_hour=0.5),
        ),
    params:
        **given("extract"),
    message:
        "extract {params.step.label}"
    script:
        "../../scripts/extract.py"


use rule extract as extract_shard with:
    output:
        touch("work/extract/{key}.partial/{team}/{round}-{member}"),
    log:
        "logs/extract/{key}.shards/{team}/{round}-{member}.log",
    params:
        step=step("extract"),
        member=member,
    message:
        "extract {params.step.label}, shard {wildcards.member} of round {wildcards.round}"
