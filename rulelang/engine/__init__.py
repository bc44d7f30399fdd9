"""A checked program to compiled code, and the drivers that run it.

The files here are the values that every folder shares. The folders, from the bottom: `ir`,
`codegen`, `instance`, `passes`, the drivers (`resolve`, `explain`, `odds`, `fight`), and `api`.
"""
