# Fillers, and what they serve.


rule fill:
    """Choose the filler and its cost on dev."""
    input:
        needs("fill"),
    output:
        "work/fill/{key}/done",
    log:
        "logs/fill/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(60),
    params:
        step=step("fill"),
        code=code("fill"),
    message:
        "fill {params.step.label}"
    script:
        "../../scripts/fill.py"


rule spot:
    """Spot keywords."""
    input:
        needs("spot"),
    output:
        "work/spot/{key}/done",
    log:
        "logs/spot/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(60),
    params:
        step=step("spot"),
        code=code("spot"),
    message:
        "spot {params.step.label}"
    script:
        "../../scripts/spot.py"


rule assess:
    """Score pronunciations."""
    input:
        needs("assess"),
    output:
        "work/assess/{key}/done",
    log:
        "logs/assess/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(60),
    params:
        step=step("assess"),
        code=code("assess"),
    message:
        "assess {params.step.label}"
    script:
        "../../scripts/assess.py"
