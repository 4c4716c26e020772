"""The entrants' and the organiser's pages."""

from referee.server.pages.contest import router as router
