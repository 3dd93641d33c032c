"""Keeps content and identifiers out of every span and log record of the process."""
