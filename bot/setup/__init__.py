"""Setting Signoff up in a real workspace: `signoff init` and `signoff doctor`."""
