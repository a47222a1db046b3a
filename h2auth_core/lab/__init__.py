"""Training, benchmarks and the paper's baseline. Needs the `lab` extra."""
