"""The entrants' and the organiser's pages.

A form calls the API's function for the same thing, so that both have the same checks.
"""

from fastapi import APIRouter

from referee.server.pages.contest import (
    challenges,
    joining,
    organiser,
    organiser_entrants,
    organiser_final,
    own_bots,
    submitting,
)

router = APIRouter()
for _module in (
    joining,
    submitting,
    own_bots,
    challenges,
    organiser,
    organiser_entrants,
    organiser_final,
):
    router.include_router(_module.router)
