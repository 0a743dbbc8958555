"""Fellegi-Sunter record linkage with clerical review and signed thresholds.

Start from `cutline.project.Project`.
"""

__version__ = "0.1.0"
