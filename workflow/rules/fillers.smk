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
        **estimated(
            "fill",
            mem_mb=Cost(3000, per_hour=150, per_graph_mb=200),
            runtime=Cost(20, per_hour=20),
        ),
    params:
        **given("fill"),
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
        **estimated(
            "spot",
            mem_mb=Cost(3000, per_hour=150),
            runtime=Cost(15, per_hour=10),
        ),
    params:
        **given("spot"),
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
        **estimated(
            "assess",
            mem_mb=Cost(3000, per_hour=150),
            runtime=Cost(15, per_hour=5),
        ),
    params:
        **given("assess"),
    message:
        "assess {params.step.label}"
    script:
        "../../scripts/assess.py"
