"""The batch: arguments, worker processes and reports."""
