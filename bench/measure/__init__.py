"""Measuring tools that the benchmarks and the tests share."""
