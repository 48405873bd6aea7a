"""Builtins that ask a service for what is new since the job's last run."""
