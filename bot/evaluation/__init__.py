"""`signoff eval`: measuring a team's own model, rules and articles before it trusts them."""
