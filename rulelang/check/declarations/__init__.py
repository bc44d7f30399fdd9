"""Checks values, tables, formulas, kinds, procedures and examples."""
