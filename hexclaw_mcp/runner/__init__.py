"""The loop: claim, run, commit, deliver, wake, repair."""
