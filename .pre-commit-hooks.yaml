- id: rulelang-fmt
  name: rulelang fmt
  description: Tidy the layout of rule files.
  entry: rulelang fmt
  language: python
  files: \.rules$
  require_serial: true

# Changing or deleting one file can break another that extends it, so this checks them all.
# Pre-commit tells a hook of no deletions, so it runs for every commit.
- id: rulelang-check
  name: rulelang check
  description: Find mistakes in rule files, and run their examples.
  entry: rulelang check --staged
  language: python
  always_run: true
  pass_filenames: false
