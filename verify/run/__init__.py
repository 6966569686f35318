"""Checking claims: gathering evidence, saving it as a report, and replaying a saved one."""
