"""The manual's pages, read as fenced blocks, inline code, links and anchors."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]


class Fault(Exception):
    """Something that a page says is not so."""


@dataclass
class Block:
    line: int
    info: str
    text: str

    @property
    def language(self):
        word = self.info.partition(" ")[0]
        return "sh" if word == "bash" else word

    @property
    def marks(self):
        """The words after the language, as {name: value}."""
        return {name: value for name, _, value in (word.partition("=") for word in shlex.split(self.info)[1:])}


class Page:
    def __init__(self, path):
        self.path = path
        self.blocks, self.spans, self.links, self.anchors = [], [], [], set()
        tokens = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
        headings = Counter()
        line = 1
        for before, token in zip([None, *tokens], tokens):
            line = token.map[0] + 1 if token.map else line
            if token.type == "fence":
                self.blocks.append(Block(line, token.info.strip(), token.content))
            parts = token.children or []
            self.spans += [(line, part.content) for part in parts if part.type == "code_inline"]
            self.links += [(line, part.attrs[key]) for part in parts for key in ("href", "src") if key in part.attrs]
            if before and before.type == "heading_open":  # as GitHub names them
                anchor = re.sub(r"[^\w -]", "", "".join(part.content for part in parts).lower()).replace(" ", "-")
                self.anchors.add(f"{anchor}-{headings[anchor]}" if headings[anchor] else anchor)
                headings[anchor] += 1

    @property
    def name(self):
        """README, running, tutorials/heating, ..."""
        is_doc = self.path.is_relative_to(ROOT / "docs")
        return str(self.path.relative_to(ROOT / "docs").with_suffix("")) if is_doc else self.path.stem

    def target_of(self, link):
        """The file that a link names; none if it leaves the repository."""
        parts = urlsplit(link)
        if parts.scheme:
            return None
        return (self.path.parent / unquote(parts.path)).resolve() if parts.path else self.path

    def check_link(self, link):
        target, anchor = self.target_of(link), unquote(urlsplit(link).fragment)
        if target and not target.exists():
            raise Fault(f"the link {link} leads to no file")
        if target and anchor and anchor not in Page(target).anchors:
            raise Fault(f"the link {link} leads to no heading")


def all_paths():
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
