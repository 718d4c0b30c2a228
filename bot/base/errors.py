class SignoffError(Exception):
    """Something that the person running Signoff must put right. The message says what, and how."""
