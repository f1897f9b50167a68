# The one environment. `./run` builds it; so does `conda env create -f envs/environment.yaml`.
# One package a line: name=version or name=version=build, and name==version under pip.
name: hubbub
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13.16
  - pip=26.2.1
  - kaldi=5.5.1172=cpu*
  - kalpy=0.9.0
  - openfst=1.8.4
  - ngram=1.3.17
  - sctk=2.4.12
  - ffmpeg=8.1.2
  - libblas=3.11.0=*openblas # faster than MKL on our matrix sizes
  - libopenblas=0.3.34
  - pytorch=2.10.0=cpu_generic* # Lhotse imports it, and would pull in gigabytes of CUDA
  - numpy=2.5.4
  - numba=0.68.0
  - llvmlite=0.50.0
  - scipy=1.18.1
  - matplotlib-base=3.11.2
  - praatio=6.2.2
  - pysoundfile=0.14.0
  - soxr-python=1.1.0
  - pyyaml=6.0.3
  - threadpoolctl=3.7.0
  - pip:
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      - snakemake-executor-plugin-slurm-jobstep==0.6.1
      - snakemake-interface-common==1.23.0
      - snakemake-interface-executor-plugins==9.4.0
      - snakemake-interface-logger-plugins==2.1.0
      - snakemake-interface-report-plugins==1.3.0
      - snakemake-interface-scheduler-plugins==2.0.2
      - snakemake-interface-storage-plugins==4.4.1
      - pulp==3.3.2
      - lhotse==1.33.0
      - pydantic==2.14.4
      - annotated-types==0.9.0
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - hypothesis==6.179.0
      - ruff==0.17.8
      - mypy==2.5.0
      - types-pyyaml==6.0.12.20261230
      - snakefmt==2.1.0
      - import-linter==2.18
