"""The hard level: a search over marches, judged by what each player could do next."""
