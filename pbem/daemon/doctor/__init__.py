"""Checks a set-up from end to end, whether or not the daemon runs, and says how to mend it."""
