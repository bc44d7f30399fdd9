"""What a program that embeds rulelang holds: a `Ruleset`, its pipelines, and their answers."""
