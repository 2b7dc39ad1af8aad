"""The scale on which a sentence is judged, in any language."""

# A sentence is a lasting statement when its points, less the doubt cast by the rest of the prompt, come to this.
_ENOUGH = 5
# The points of a sentence that says that it is to last, which no doubt outweighs.
OUTRIGHT = 10

# The doubt cast by a task, question or bug report, since the sentences around one mostly give its context.
ORDINARY_REQUEST = 2
# The doubt cast by a request for something new, since the rules around one mostly specify it.
BUILDS_SOMETHING = 3


class Score:
    """A sentence's points, and the doubt that it casts on the other sentences of its prompt."""

    def __init__(self, points: int, doubt: int, *, stands_alone: bool = False) -> None:
        self.points = points
        self.doubt = doubt
        # An aside ("by the way, ...") and what the speaker says of themselves depend less on their context.
        self._stands_alone = stands_alone

    def is_enough(self, doubt_from_others: int) -> bool:
        return self.points - (doubt_from_others // 2 if self._stands_alone else doubt_from_others) >= _ENOUGH
