# snakemake --profile profiles/slurm     docs/cluster.md explains accounts, partitions and resources.
executor: slurm
jobs: 100
cores: 1 # a group runs its jobs one after another on one CPU, so it fits on any node
latency-wait: 60

# For a job whose step states nothing with @options. Run times are in minutes.
default-resources: {mem_mb: 2000, runtime: 30}

# The course report's and the studies' small jobs share submissions. A group asks for the sum of its run times.
groups:
  seed_dataset: seeds
  closed_form_sweep: seeds
  logistic_sweep: seeds
  sgd_sweep: seeds
  study_split: splits
  study_final: finals
group-components:
  seeds: 8
  splits: 2
  finals: 4
