"""The marks at the start and the end of a letter, by which we know it in a reply."""

LETTER_MARK = "[pbem]"
LETTER_END = "[pbem] End of letter."
