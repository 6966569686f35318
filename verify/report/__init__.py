"""Results in words: for the terminal, as a page and as Markdown. Nothing here decides a verdict."""
