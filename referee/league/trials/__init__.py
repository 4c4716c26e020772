"""A few matches with no store and no Ray, and what they tell a bot's author."""
