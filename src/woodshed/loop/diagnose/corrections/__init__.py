"""What people keep having to say: standing rules, steps left out, and chores."""

from woodshed.loop.diagnose.corrections.detector import CorrectionDetector

__all__ = ["CorrectionDetector"]
