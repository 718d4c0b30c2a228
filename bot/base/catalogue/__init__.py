"""The fixed messages to customers, in each language, as a team may reword them."""
