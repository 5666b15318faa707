"""Reading XML safely, and writing numbers as URDF, SDF and MJCF do."""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE, read_bytes

MAX_BYTES = 5 * MEGABYTE
COMMENT = re.compile(rb"<!--.*?(-->|\Z)", re.DOTALL)


def read_xml(path: Path) -> Element:
    """Return the root of an XML file."""
    return parse_xml(read_bytes(path, MAX_BYTES), path)


def parse_xml(content: bytes, path: Path) -> Element:
    """Return the root of a document from `path`. Entities are refused, as they can explode."""
    # Makers' comments often hold `--` or text in another encoding, which their own tools let pass.
    content = COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), content)
    try:
        return ElementTree.fromstring(content.lstrip())
    except DefusedXmlException:
        raise UserError(f"{path} defines XML entities, which are not accepted") from None
    except (ParseError, ValueError, LookupError) as error:
        raise UserError(f"{path} is not valid XML: {error}") from None


def format_numbers(numbers: float | Iterable[float]) -> str:
    """Return numbers as text, separated by spaces."""
    return " ".join(f"{number + 0.0:.10g}" for number in np.ravel(np.array(numbers)))


def add_element(parent: Element, tag: str, **attributes: str | float | Iterable[float]) -> Element:
    """Append an element whose attributes are text or numbers, and return it."""
    texts = {
        key: value if isinstance(value, str) else format_numbers(value)
        for key, value in attributes.items()
    }
    return SubElement(parent, tag, texts)
