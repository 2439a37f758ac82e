"""From takes to the loops and one-shots that a game plays."""
