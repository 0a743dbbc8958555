"""Clerical review: queues, decisions and agreement."""
