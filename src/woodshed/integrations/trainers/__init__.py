"""Trainers turn examples into LoRA adapters."""
