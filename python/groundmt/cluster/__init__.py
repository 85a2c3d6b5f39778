"""Runs jobs on the workers of a dask.distributed cluster, or here, with the same results."""
