"""Transcripts for people: words with their times, confidences and competitors."""
