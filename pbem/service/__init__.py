"""The use cases. Mail, the sweep and the command line all come through here."""
