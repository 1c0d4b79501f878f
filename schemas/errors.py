"""The two ways in which webgloss says no."""


class WebglossError(Exception):
    """An error that stops a command. The message is one line that names the cause and the cure."""


class Refusal(Exception):
    """An error that costs one page. `reason` is the short name under which `status` counts it."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail
