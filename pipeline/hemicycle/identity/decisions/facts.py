"""What a decision says about people, apart from any recording."""

import unicodedata
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from hemicycle.identity.decisions.claims import Source

ALWAYS = ""  # in place of a session, for a party that holds in all
CHAIR = "chair"


class Identity(Struct, frozen=True, omit_defaults=True, gc=False):
    """A name as it was given."""

    name: str
    source: Source
    origin: str | None = None  # the file or folder, and the line
    official_id: str | None = None

    def with_id(self, official_id: str | None) -> "Identity":
        """The same with this official id, unless it has one."""
        return replace(self, official_id=self.official_id or official_id)

    @property
    def key(self) -> str:
        return f"id {self.official_id}" if self.official_id else f"name {name_key(self.name)}"

    def is_same(self, other: "Identity") -> bool:
        """Official ids decide where both have one, and otherwise the names."""
        if self.official_id and other.official_id:
            return self.official_id == other.official_id
        return name_key(self.name) == name_key(other.name)


class Named(Struct, frozen=True, tag="name", gc=False):
    """Only a user's word replaces a name that is there."""

    person: int
    identity: Identity


class Cleared(Struct, frozen=True, tag="clear"):
    """The person's name is wrong, and no automatic source may give it to them again."""

    person: int


class Party(Struct, frozen=True, tag="party"):
    person: int
    session: str  # or ALWAYS
    party: str  # empty for none
    by_user: bool


class Role(Struct, frozen=True, tag="role"):
    person: int
    session: str
    role: str  # empty for none
    by_user: bool


class Merged(Struct, frozen=True, tag="merge"):
    person: int  # the id that stays
    other: int


class Apart(Struct, frozen=True, tag="apart"):
    """Two people whom no automatic source may merge."""

    person: int
    other: int


class Disputed(Struct, frozen=True, tag="dispute"):
    """A source gave this name to a speaker whom another source has named otherwise."""

    person: int
    session: str
    speaker: int
    identity: Identity


Fact = Named | Cleared | Party | Role | Merged | Apart | Disputed


def tidy_name(text: str) -> str:
    """The name on one line, with accents composed and no control characters."""
    visible = "".join(letter for letter in text if letter.isspace() or unicodedata.category(letter) != "Cc")
    return " ".join(unicodedata.normalize("NFC", visible).split())


@cache
def name_key(name: str) -> str:
    """A form that is the same in any letter case, and for "FAMILY, Given" and "Given Family"."""
    family, _, given = name.casefold().partition(",")
    return " ".join(f"{given} {family}".split())
