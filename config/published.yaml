# The settings behind the numbers in published.csv, which are those of the 22 tables in
# J. Lee, "B1 Project: Optimisation". The replication runs only while the config agrees with this file.
seed: 12345
seeds: 20
first_seed: 1
data.class_means: [[1, 0.5], [1.8, 2]]
data.class_variances: [[0.1, 0.2], [0.4, 0.15]]
data.coefficients: [1.5, 0.6, 0.35]
data.noise_variance: 0.05
data.samples: 1000
data.small_samples: 10
data.test_samples: 20000
data.training_fraction: 0.8
linear_regression.sample_sizes: [4, 10, 20, 100, 1000, 10000]
gradient_descent.learning_rates: [0.00001, 0.0001, 0.001, 0.01, 0.1, 1]
gradient_descent.iterations: 1000
gradient_descent.long_iterations: 10000
logistic_regression.learning_rates: [0.00001, 0.0001, 0.001, 0.01, 0.1, 1]
logistic_regression.iterations: 1000
logistic_regression.sample_sizes: [10, 20, 100, 1000, 10000]
sgd.batch_sizes: [1, 10, 20, 50, 100]
sgd.iterations: 1000
hinge_descent.learning_rates: [0.00001, 0.0001, 0.001, 0.01, 0.1, 1, 10]
hinge_descent.iterations: 10000
