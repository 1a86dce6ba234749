"""Indexing on many machines.

`submitting` plans a job and puts its parts into Redis, as parcels. `working` prepares and writes a
parcel. `tending` sends lost parcels again, publishes whole files, and sweeps when the job ends.
The `ledger` in Redis says what is left to do; a Celery message only points a worker at it.
"""
