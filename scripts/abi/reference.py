"""Writes the C reference, in Markdown, from the headers' comments."""

import re
from pathlib import Path

from comments import Paragraph
from headers import Interface

# Names of the interface, and C text that Markdown would take for emphasis or a tag.
_CODE = re.compile(r"`[^`]*`|\"\w+\"|(\b(?:devmat|DEVMAT)_\w+(?:\(\))?|(?<!\S)\*\w+|(?<!\w)_\w+)")


def _prose(text: str) -> str:
    return _CODE.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def _comment(comment: str) -> list[str]:
    blocks = []
    for block in filter(None, comment.split("\n\n")):
        if title := re.fullmatch(r"-+ (.*) -+", block):
            blocks.append(f"### {title[1]}")
        elif block.startswith(" ") or re.search(r"\S  +\S", block):  # laid out in columns
            blocks.append(f"```text\n{block}\n```")
        else:
            blocks.append(_prose(block))
    return blocks


def _code(code: str) -> str:
    """Without DEVMAT_API; continued lines move left with the rest."""
    return re.sub(r"^(DEVMAT_API | {11}(?= {2,}[^ ]))", "", code, flags=re.MULTILINE)


def _section(name: str, paragraphs: list[Paragraph]) -> list[str]:
    blocks = [f"## {name}"]
    for paragraph in paragraphs:
        blocks += _comment(paragraph.comment)
        if paragraph.code:
            blocks.append(f"```c\n{_code(paragraph.code)}\n```")
    return blocks


def render(interface: Interface, _: Path) -> str:
    contents = ["| Header | Subject |", "|---|---|"]
    sections = []
    for name, paragraphs in interface.headers.items():
        subject = re.split(r"\.(?:\s|$)", paragraphs[0].comment)[0].replace("\n", " ")
        contents.append(f"| [{name}](#{name.replace('.', '')}) | {_prose(subject)} |")
        sections += _section(name, paragraphs)
    introduction = (
        "Everything that `#include <devmat/devmat.h>` declares. Each description stands above its declarations.\n"
        "`./dev generate` writes this page from the headers, so edit those. [abi.md](abi.md) says what stays\n"
        "the same between releases."
    )
    return "\n\n".join(["# C reference", introduction, "\n".join(contents), *sections]) + "\n"
