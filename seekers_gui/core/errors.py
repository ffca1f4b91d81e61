"""The one error that users see."""


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy.

    `field` names the input at fault, so that a form can show the message beside it.
    """

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field
