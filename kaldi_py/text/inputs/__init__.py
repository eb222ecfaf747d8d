"""From the files that a user names to transcripts whose ids pair up, whatever their formats."""
