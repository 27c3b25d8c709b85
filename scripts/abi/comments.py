"""Splits a header's source into paragraphs: a comment, and the code under it."""

import re
from dataclasses import dataclass

# A comment that starts a line and is not inside a struct; or else a run of other lines, up to a blank one.
_PIECE = re.compile(r"^/\*(?P<comment>(?s:.*?))\*/\n|(?P<code>(?:^(?!/\*).+\n)+)", re.MULTILINE)
_BOILERPLATE = re.compile(r"#(if|elif|else|endif|include)|DEVMAT_\w+_DECLS$|#define DEVMAT_(API|\w+_DECLS|\w+_H$)")


@dataclass(frozen=True)
class Paragraph:
    line: int  # where it starts, from 1
    comment: str  # without its stars; may be empty
    code: str  # as written, with the comments beside and inside it, and without guards and includes; may be empty


def paragraphs(source: str) -> list[Paragraph]:
    found: list[Paragraph] = []
    comment_end = -1
    for piece in _PIECE.finditer(source):
        line = source.count("\n", 0, piece.start()) + 1
        if piece["code"] is None:
            found.append(Paragraph(line, re.sub(r"^ \*( |$)", "", piece["comment"], flags=re.MULTILINE).strip(), ""))
            comment_end = piece.end()
        elif code := "\n".join(text for text in piece["code"].splitlines() if not _BOILERPLATE.match(text)):
            comment = found.pop().comment if piece.start() == comment_end else ""
            found.append(Paragraph(line, comment, code))
    return found
