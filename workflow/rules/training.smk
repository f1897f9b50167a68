# Acoustic models.


rule train:
    """Train one stage."""
    input:
        needs("train"),
    output:
        "work/train/{key}/done",
    log:
        "logs/train/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(240),
    params:
        step=step("train"),
        code=code_digest("training acoustic adapt search kaldi events"),
    message:
        "train {params.step.label}"
    script:
        "../../scripts/train.py"


rule follow:
    """Learn the backgrounds' transforms."""
    input:
        needs("follow"),
    output:
        "work/follow/{key}/done",
    log:
        "logs/follow/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(60),
    params:
        step=step("follow"),
        code=code_digest("training backgrounds"),
    message:
        "follow {params.step.label}"
    script:
        "../../scripts/follow.py"
