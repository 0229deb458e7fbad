"""Tiers, their file formats, pre-filling and the editor."""
