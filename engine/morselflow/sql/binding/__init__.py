"""From the syntax tree to typed expressions and plans, a clause at a time."""
