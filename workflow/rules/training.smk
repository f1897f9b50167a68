"""Acoustic models."""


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
        code=code_digest("training acoustic adapt search kaldi"),
    message:
        "train {params.step.label}"
    script:
        "../../scripts/train.py"
