"""How a bot's process talks to the referee. A bot's author needs none of it."""
