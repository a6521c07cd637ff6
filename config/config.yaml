# Every setting of the report and of studies. A file given with --configfile lists only what differs:
# mappings are merged and lists are replaced. docs/configuration.md has the limits.

title: Optimisation for Learning
author: The optreport project
build_report: true # false builds the studies alone
sections: null # for example [hinge, audit]; null builds them all
variant: null # any text in quotes, such as a student's number; every seed is then derived from it

# ---- Part I ----
seed: 12345 # of the single runs
seeds: 20 # how many seeds a sweep runs
first_seed: 1

data:
  class_means: [[1, 0.5], [1.8, 2]]
  class_variances: [[0.1, 0.2], [0.4, 0.15]]
  coefficients: [1.5, 0.6, 0.35] # b, w1, w2 of the regression target
  noise_variance: 0.05
  samples: 1000
  small_samples: 10
  test_samples: 20000
  training_fraction: 0.8

linear_regression:
  sample_sizes: [4, 10, 20, 100, 1000, 10000]

gradient_descent:
  learning_rates: [1e-5, 1e-4, 0.001, 0.01, 0.1, 1]
  iterations: 1000
  long_iterations: 10000
  target_excess: 1e-4 # steps are predicted until the MSE is this close to its minimum

logistic_regression:
  learning_rates: [1e-5, 1e-4, 0.001, 0.01, 0.1, 1]
  larger_rates: [3, 10, 30] # those above the grid are tried too, but never chosen
  iterations: 1000
  sample_sizes: [10, 20, 100, 1000, 10000]

sgd: # runs at the rate chosen for logistic regression
  batch_sizes: [1, 10, 20, 50, 100]
  iterations: 1000
  target_progress: 0.95 # work is counted until this share of the possible decrease is made
  work_runs: 5 # the work is the median of this many runs

hinge_descent:
  learning_rates: [1e-5, 1e-4, 0.001, 0.01, 0.1, 1, 10]
  iterations: 10000

# ---- Part II ----
polynomial:
  data: null # a file with columns x and y, in place of the next four keys
  seed: 3
  points: 11
  half_width: 2.1 # x spans shift ± half_width
  shift: 1
  degrees: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] # the highest is the one that is regularised
  penalties: [0.001, 0.01, 0.1, 1, 10]
  tolerance: 1e-6 # on the norm of the gradient mapping
  max_iterations: 50000

kernel_svm:
  train: null # a file whose last column is the label, in place of the generated data
  validation: [] # files with the same columns
  seed: 11
  features: 4
  centres: 40
  centre_width: 0.3
  samples: 500
  validation_kinds: [fair, leaked, fair, skewed]
  validation_samples: 100
  skew_pool: 180 # a skewed set is the lowest-labelled rows of this many
  test_samples: 10000
  penalties: [0.1, 0.01, 0.001, 1e-4]
  sigmas: [1, 0.5, 0.25]
  probes: [[0.1, 2], [0.001, 0.5], [1e-5, 0.25]] # (penalty, sigma)
  tolerance: 1e-6 # on the relative duality gap
  max_iterations: 50000
  audit_level: 0.01
  folds: 10
  holdout: 100
  permutations: 100

# ---- Studies of your own tables: docs/studies.md ----
studies: {} # for example  penguins: {file: penguins.csv, target: species}

models: # simplest first, since ties go to the earlier; null leaves one out
  regression:
    mean: optreport.study.models.mean
    least_squares: optreport.study.models.least_squares
    ridge: optreport.study.models.ridge
    lasso: optreport.study.models.lasso
    polynomial: optreport.study.models.polynomial
    kernel_ridge: optreport.study.models.kernel_ridge
    boosted_trees: optreport.study.models.boosting
  classification:
    majority: optreport.study.models.majority
    logistic_gd: optreport.study.models.logistic_gd
    logistic_sgd: optreport.study.models.logistic_sgd
    svm_lp: optreport.study.models.svm_lp
    svm_hinge: optreport.study.models.svm_hinge
    kernel_svm: optreport.study.models.kernel_svm
    boosted_trees: optreport.study.models.boosting
