"""One function for each job: read, compute, write. The panel and the batch both run these."""
