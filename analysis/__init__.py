"""Agreement, transcription comparison, scoring, exports and reports."""
