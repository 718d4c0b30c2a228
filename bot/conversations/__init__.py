"""Threads and the people in them: who gets an answer, tickets, staff alerts and takeovers."""
