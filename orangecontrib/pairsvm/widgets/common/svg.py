"""Rewrite Qt's SVG at a fraction of its size.

Qt repeats its whole pen, brush and font around every shape, and Orange's report window goes blank
once all its items together exceed 2 MB.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

NAMESPACE = "http://www.w3.org/2000/svg"
INHERITED = "fill", "stroke", "font"  # how the names of such attributes start
INITIAL = {"fill-opacity": "1", "stroke-opacity": "1", "stroke-dasharray": "none"}
NOT_IN_XML = rb"[\x00-\x08\x0b\x0c\x0e-\x1f]"


class Shape(NamedTuple):
    element: Element  # with only its geometry
    transform: str
    look: dict[str, str]


def compacted(svg: bytes) -> bytes:
    """The same picture, with the commonest look stated once and equal neighbours grouped."""
    old = fromstring(re.sub(NOT_IN_XML, b"", svg))
    shapes = [s for group in old.findall(f"{{{NAMESPACE}}}g") for s in _shapes(group, "", INITIAL)]
    tally = Counter(item for shape in shapes for item in shape.look.items())
    usual = dict(item for item, _ in reversed(tally.most_common()))
    new = Element("svg", old.attrib, xmlns=NAMESPACE)
    everything = SubElement(new, "g", usual)
    for transform, placed in groupby(shapes, lambda shape: shape.transform):
        place = SubElement(everything, "g", {"transform": transform} if transform else {})
        for look, alike in groupby(placed, lambda shape: shape.look):
            own = {name: value for name, value in look.items() if value != usual[name]}
            group = SubElement(place, "g", own) if own else place
            group.extend([shape.element for shape in alike])
    return tostring(new, "utf-8", xml_declaration=True)


def _shapes(element: Element, transform: str, look: dict[str, str]) -> Iterator[Shape]:
    tag, own = element.tag.rpartition("}")[2], dict(element.attrib)
    transform = f"{transform} {own.pop('transform', '')}".strip()
    look = look | {name: own.pop(name) for name in element.attrib if name.startswith(INHERITED)}
    if tag == "g":
        for child in element:
            yield from _shapes(child, transform, look)
        return
    unused = [f"{paint}-" for paint in ("fill", "stroke") if look[paint] == "none"]
    unused += ["font"] * (tag != "text")
    look = {name: value for name, value in look.items() if not name.startswith(tuple(unused))}
    if "font-family" in look:
        # Other programs do not know the system's font by Qt's name for it, and would use serifs.
        look["font-family"] = f"'{look['font-family']}', sans-serif"
    bare = Element(tag, own)
    bare.text, bare.tail = element.text, "\n"
    yield Shape(bare, transform, look)
