"""What the end-to-end tests, the benchmarks and scripts/interop share."""
