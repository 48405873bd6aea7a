"""What tests and benchmarks both run the product in: a clock, sites, a model's server and real processes."""
