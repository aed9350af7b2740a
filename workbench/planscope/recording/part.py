"""The base of everything in a Recording."""

from pydantic import BaseModel, ConfigDict


class Part(BaseModel):
    # Keys that a later release adds survive a load and a save.
    model_config = ConfigDict(extra="allow")
