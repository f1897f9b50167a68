# What every run needs. Snakemake finds this through the link `profiles`, beside the Snakefile.

# A killed run leaves Snakemake's lock behind. hubbub takes one that ends with its process.
nolock: true
rerun-incomplete: true

# Not `input`: a step's key covers its inputs, but for the shards, which differ between cluster and workstation.
rerun-triggers: [mtime, params, code, software-env]

# The default starts a solver each time that a job ends.
scheduler: greedy
