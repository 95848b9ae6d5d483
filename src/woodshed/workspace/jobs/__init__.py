"""Unattended work: jobs, their kinds, the triggers that queue them, and notices."""
