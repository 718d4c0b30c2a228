"""Why something failed, in words. People read these in Slack, and the log keeps the exception's class."""

import re

CLASS_NAME = re.compile(r"_?[A-Z][A-Za-z0-9]*")
UNEXPECTED = "an unexpected fault"
WORDS = {
    "Timeout|NeverStarted": "no answer in time",
    "Authentication|Unauthori[sz]ed|PermissionDenied|Credentials": "a key that was refused",
    "RateLimit|ResourceExhausted|Throttl": "a rate limit or a used-up quota",
    "Connect|Disconnect|Network|BrokenPipe": "a failed connection",
    "ContextOverflow": "more text than the model takes",
    "UnusableAnswer": "an answer from the model that couldn't be used",
    "BadRequest|InvalidRequest|Unprocessable": "a request that the service refused",
    "API|InternalServer|ServerError|Overloaded|ServiceUnavailable": "a fault at the provider",
    "GraphRecursion": "too many steps",
    "Cancelled": "a step that was cancelled",
    "SystemExit|KeyboardInterrupt": "code that tried to stop the program",
}
"""By a pattern in the class's name, since each provider has classes of its own. The first that matches counts."""


def in_words(cause: str) -> str:
    """Put the name of an exception's class into words. Any other cause is returned as it is."""
    if not CLASS_NAME.fullmatch(cause):
        return cause
    return next((words for pattern, words in WORDS.items() if re.search(pattern, cause)), UNEXPECTED)
