from tests.support.help_site import site  # noqa: F401
