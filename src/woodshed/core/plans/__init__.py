"""Mining, choosing, following and refining plans. The record itself is a component."""
