"""Carries bots' calls to language models.

A bot talks HTTP to an `Endpoint` in its worker. That passes each call on to the league's one
`Relay`, which runs beside the coordinator and alone holds the keys.
"""
