"""What a request can be for, and how each is proposed, amended and carried out."""
