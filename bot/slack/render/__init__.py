"""Drawing messages, cards, forms and App Home."""
