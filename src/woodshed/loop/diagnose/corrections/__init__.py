"""What people keep having to say: standing rules, steps left out, and chores."""
