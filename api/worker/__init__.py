"""The worker: it starts what is due, resumes what was interrupted, signs and publishes."""
