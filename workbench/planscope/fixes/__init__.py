"""Fixes: a finding's advice as edits to the user's code, and the proof of what they do."""

from planscope.fixes.proposing import Fixes, findings_with_fixes

__all__ = ["Fixes", "findings_with_fixes"]
