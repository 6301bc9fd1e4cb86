"""Computing pending cells in worker processes, on this machine or through Dask."""
