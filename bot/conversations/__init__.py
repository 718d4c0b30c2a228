"""Threads and the people in them: who gets an answer, tickets, calls for staff and takeovers."""
