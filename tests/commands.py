"""Runs a command line as it would be typed, and reads its answer in each format."""

import csv
import io
import json
import shlex

from click.testing import CliRunner

from rulelang.cli.group import cli


class ask:
    def __init__(self, line):
        self.words = shlex.split(line)

    def run(self, *more, status=0):
        result = CliRunner().invoke(cli, [*self.words, *more], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def rows(self):
        """The lines of text, without their bars or padding."""
        lines = self.run().stdout.splitlines()
        return [" ".join(line.rstrip("▏▎▍▌▋▊▉█").split()) for line in lines]

    def text(self):
        return " ".join(filter(None, self.rows()))

    def table(self):
        return list(csv.reader(io.StringIO(self.run("--format", "csv").stdout)))

    def data(self):
        return json.loads(self.run("--format", "json").stdout)

    def result(self):
        (found,) = self.data()["results"]
        return found

    def error(self, status=1):
        return " ".join(self.run(status=status).stderr.split())
