"""Unattended work: jobs, their budgets, the triggers that queue them, and notices."""
