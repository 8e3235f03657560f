"""The two ways in which a user can overrule the checks on prices."""

from tickcone.advice import Advice, Remedy


def replacing(purpose: str) -> Remedy:
    return Remedy(purpose, {"replace": True})


def held_back(cause: str) -> Advice:
    return Advice("held_back", cause, Remedy("store it anyway", {"screen": False}))


def mended(cause: str) -> Advice:
    return Advice("mended", cause, Remedy("keep the figures as given", {"screen": False}))
