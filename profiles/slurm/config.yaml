# snakemake --profile profiles/slurm     docs/cluster.md explains accounts, partitions and accounting.
executor: slurm
jobs: 100
cores: 1 # a group runs its jobs one after another on one CPU, so it fits on any node
latency-wait: 60

# A group is one submission. A component is one seed's jobs, or one block of permutations.
groups:
  seed_dataset: seeds
  closed_form_sweep: seeds
  logistic_sweep: seeds
  sgd_sweep: seeds
  kernel_permutations: permutations
  study_split: splits
  study_final: finals
group-components:
  seeds: 50
  permutations: 10
  splits: 20
  finals: 10

# Memory is 500 MB for Snakemake on the node, and about twice a job's measured peak (docs/cluster.md).
# Run times are in minutes; a group asks for the sum of its jobs'.
default-resources: {mem_mb: 700, runtime: 1}
set-resources:
  polynomial_scaled: {runtime: 3}
  polynomial_unscaled: {runtime: 3}
  polynomial_figures: {runtime: 2}
  closed_form_sizes: {runtime: 3}
  logistic_sizes: {runtime: 3}
  sgd_batches: {runtime: 3}
  kernel_grid: {mem_mb: 1500, runtime: 5}
  kernel_solvers: {mem_mb: 900, runtime: 5}
  kernel_permutations: {mem_mb: 1500, runtime: 3}
  report: {mem_mb: 1000, runtime: 3}
  study_data: {mem_mb: 2000, runtime: 5}
  study_split: {mem_mb: 2000, runtime: 10}
  study_final: {mem_mb: 2000, runtime: 5}
  study_summary: {mem_mb: 1000, runtime: 3}
  study_validation: {mem_mb: 2000, runtime: 3}
  study_report: {mem_mb: 800, runtime: 3}
