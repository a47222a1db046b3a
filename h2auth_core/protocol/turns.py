"""What a connection asks of a state machine, be it a visit's or that of a session with a dock."""

import math
from abc import ABC, abstractmethod
from enum import Enum
from typing import ClassVar

from ..errors import PeerError
from .endings import Ending, VisitReason
from .roles import Role
from .vocabulary import Abort, Message, Vocabulary


class LocalProtocolError(RuntimeError):
    """Our own code tried to break the protocol."""


class Turns(ABC):
    """Two sides take turns against a deadline, and either may abort at any time."""

    vocabulary: ClassVar[Vocabulary]
    state: Enum

    def __init__(self, role: Role, deadline: float) -> None:
        self.role = role
        self.deadline = deadline
        self.ending: Ending | None = None

    @property
    def must_not_abort(self) -> bool:
        """Whether this side has made a promise that outlasts its own stopping."""
        return False

    def overdue(self, now: float) -> VisitReason | None:
        """Return the reason to abort, if the present state's time is up."""
        return self._overdue_reason() if now >= self.deadline else None

    def advance(self, sender: Role, message: Message, now: float) -> None:
        """Apply a message from either side, or raise if it breaks the protocol."""
        name = type(message).__name__
        if self.ending:
            violation: str | None = "after the end"
        elif isinstance(message, Abort):
            self._end(Ending.because(message.reason, sender))
            return
        elif not self._is_turn(sender, message):
            violation = f"from the {sender} while {self.state.name}"
        else:
            violation = "after its deadline" if self.overdue(now) else self._fault_in(message)
        if violation:
            raise (LocalProtocolError if sender is self.role else PeerError)(f"{name} {violation}")
        self._apply(sender, message, now)

    @abstractmethod
    def _overdue_reason(self) -> VisitReason: ...

    @abstractmethod
    def _is_turn(self, sender: Role, message: Message) -> bool: ...

    @abstractmethod
    def _fault_in(self, message: Message) -> str | None: ...

    @abstractmethod
    def _apply(self, sender: Role, message: Message, now: float) -> None: ...

    def _end(self, ending: Ending) -> None:
        self.deadline = math.inf
        self.ending = ending
