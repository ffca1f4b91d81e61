"""Seekers, a desktop app for topical focused crawling.

Every subpackage is private and may change in any release.
"""

__version__ = "0.1.0"
