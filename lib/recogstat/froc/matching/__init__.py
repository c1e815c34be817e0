"""Which marks hit which targets."""
