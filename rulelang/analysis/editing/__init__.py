"""Help with writing rules, which the language server and the workbench share."""
