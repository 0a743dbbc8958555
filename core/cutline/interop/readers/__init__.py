"""Pairs, truth and decisions from other tools. Reading changes no project."""
