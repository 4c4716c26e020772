"""All that speaks SQL."""
