"""A job's life: its ticks, attempts, results, health and followers, and the gate."""
