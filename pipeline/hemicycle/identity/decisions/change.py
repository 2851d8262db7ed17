"""What a decision did, for whoever made it."""

from dataclasses import dataclass, field


@dataclass
class Change:
    number: int | None = None  # in the history; None if it changed nothing, and so was not recorded
    text: str = "Nothing changed"
    effects: list[str] = field(default_factory=list)  # such as "monday: 43 speakers became 19"
    person: int | None = None  # whom it was about
    is_pending: bool = False  # it is saved, but a run holds the archive; that run will put it into the tables

    def __str__(self) -> str:
        waiting = ["It is saved, and will show in the tables when the run in progress gets to it"] * self.is_pending
        return "".join(f"{line}.\n" for line in (self.text, *self.effects, *waiting)).rstrip()
