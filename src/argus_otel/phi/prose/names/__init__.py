"""Rules for people's names."""
