"""The outside world: agent clients, git and files. Nothing here touches the store."""
