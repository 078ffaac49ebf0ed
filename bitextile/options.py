"""The base of everything that a user can configure."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Unknown keys are errors, so that a misspelt option is never silently ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
