"""Checks commands that are not run: that their scripts, subcommands and flags exist. Also paths in running text."""

import functools
import re
import subprocess

from pages import ROOT, Fault

FOLDERS = "adapters|benchmarks|cmake|components|couplers|examples|experiments|framework|io|plugins|python|scripts|tests"
PATH = re.compile(rf"(?:{FOLDERS})/[\w./*-]*")
COMMAND = re.compile(r"(?:^|(?<=\s))(?:(?:\S*bin/)?ferrel(?= [a-z])|(?:scripts|benchmarks)/[\w./-]+(?= ))([^|;&#>]*)")


@functools.cache
def help_of(*command):
    result = subprocess.run([*command, "--help"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise Fault(f"{' '.join(map(str, command))} --help fails: {result.stdout.splitlines()[:1]}")
    return result.stdout


def text_with_flags(program, words, ferrel):
    if program.endswith("ferrel"):
        is_bench = words[0] == "bench" and len(words) > 1 and words[1].islower()
        return help_of(ferrel, *words[:2]) if is_bench else help_of(ferrel, words[0].replace("bench", "run"))
    script = ROOT / program
    source = script.read_text(encoding="utf-8")
    # A shell script may set to work on any argument, so it is only read.
    own = help_of("/usr/bin/python3", "-B", script) if "python" in source.partition("\n")[0] else source
    return own + help_of(ferrel, "run") if "parse_known_args" in source or '"$@"' in source else own


def check_mention(text, ferrel):
    """`text` is one command line, or the code in a sentence."""
    first = text.partition(" ")[0]
    if PATH.fullmatch(first) and not any(ROOT.glob(first.rstrip("/"))) and not any(ROOT.glob(first + ".*")):
        raise Fault(f"there is no {first}")
    for match in COMMAND.finditer(text):
        program, *words = match[0].split()
        flags = re.findall(r"(?<![\w'-])--[a-z][\w-]*", re.sub(r"'.*?'", "", match[1]))
        if not flags and not program.endswith("ferrel"):
            continue
        known = re.findall(r"--[\w-]+", text_with_flags(program, words, ferrel))
        if unknown := [flag for flag in flags if flag not in known]:
            raise Fault(f"{match[0].strip()}: there is no flag {unknown[0]}")


def check_unrun(text, ferrel):
    syntax = subprocess.run(["bash", "-n"], input=text, text=True, capture_output=True)
    if syntax.returncode != 0:
        raise Fault(syntax.stderr)
    for line in text.replace("\\\n", "").splitlines():
        check_mention(line.strip(), ferrel)
