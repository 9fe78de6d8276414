"""Runs the examples of a page of the manual in the current folder, and the notebook.

A `pycon` block is a doctest, a `python` block is a script whose tests are then called, a `console`
block holds `continuum` commands with their output, and a block with a title is a file. An `sh`
block installs or measures, and is left to CI and the benchmarks.
"""

import doctest
import os
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import nbclient
import nbformat
from click.testing import CliRunner

from continuum.cli import main

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
NOTEBOOK = DOCS / "tour.ipynb"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
NOT_RUN = ("sh", "text")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def pictures_of(page):
    return set(re.findall(r"figures/(\w+\.png)", page.read_text(encoding="utf-8")))


def has_examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return any(language not in NOT_RUN for language, _, _ in blocks)


def run_notebook():
    """Return the notebook with the outputs of a fresh kernel."""
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    inline = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    return nbclient.NotebookClient(notebook, record_timing=False).execute(env=inline)


def run_commands(text):
    before, *commands = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert not before
    for command in commands:
        line, _, expected = command.partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "continuum"
        run = CliRunner().invoke(main, arguments)
        assert run.exit_code == 0, run.output
        assert doctest.OutputChecker().check_output(expected or "...", run.output, FLAGS), (
            run.output
        )


def run_page(page):
    names = {}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "pycon":
            # A reader should see the empty lines of an output, and not doctest's mark for them.
            text = re.sub(r"\n\n(?!>>>)", "\n<BLANKLINE>\n", text)
            examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            outcome = doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False)
            assert outcome.attempted
            assert not outcome.failed
            names = examples.globs
        elif language == "python":
            known = set(names)
            exec(text, names)
            for name in sorted(set(names) - known):
                if name.startswith("test_"):
                    names[name]()
        elif language == "console":
            run_commands(text)
        else:
            assert language in NOT_RUN, f"nothing runs a block of {language!r}"
        plt.close("all")
