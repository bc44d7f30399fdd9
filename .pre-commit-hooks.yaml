- id: rulelang-fmt
  name: rulelang fmt
  description: Tidy the layout of rule files.
  entry: rulelang fmt
  language: python
  files: \.rules$
  require_serial: true

# A change to one file can break another that extends it, so this checks them all.
- id: rulelang-check
  name: rulelang check
  description: Find mistakes in rule files, and run their examples.
  entry: rulelang check
  args: [.]
  language: python
  files: \.rules$
  pass_filenames: false
