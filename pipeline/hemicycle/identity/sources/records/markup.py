"""What the readers of XML share."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

from hemicycle.core.storage import Location
from hemicycle.errors import UsageError

_BLOCKS = ("seg", "p")


def parsed(file: Location) -> Element:
    """With namespaces taken off tags and attributes. The parser opens no external entity, and refuses a use of one."""
    try:
        root = fromstring(file.read())
    except ParseError as error:
        line, column = error.position
        raise UsageError(f"{file}, line {line}, column {column + 1}: {ErrorString(error.code)}") from error
    except (LookupError, ValueError) as error:
        raise UsageError(f"{file}, line 1: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    return root


def text_of(element: Element | None, without: Collection[str] = ()) -> str:
    """A line for each paragraph, leaving out the elements with these tags."""

    def pieces(node: Element) -> Iterator[str]:
        yield node.text or ""
        for child in node:
            yield from [" "] if child.tag in without else pieces(child)
            yield "\0" * (child.tag in _BLOCKS) + (child.tail or "")

    paragraphs = "".join(pieces(element)).split("\0") if element is not None else ()
    return "\n".join(filter(None, (" ".join(paragraph.split()) for paragraph in paragraphs)))


def day_in(element: Element | None, attribute: str) -> date | None:
    with suppress(ValueError):
        return None if element is None else date.fromisoformat(element.get(attribute, "")[:10])
    return None
