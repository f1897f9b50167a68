# What every run needs. Snakemake finds this through the link `profiles`, beside the Snakefile.

# A killed run leaves Snakemake's lock behind. hubbub takes one that ends with its process.
nolock: true
rerun-incomplete: true

# hubbub knows from contents and code which steps are outdated.
rerun-triggers: [mtime, params]

# The default starts a solver each time that a job ends.
scheduler: greedy
