"""The dashboard, the trace receiver and the shareable report."""
