"""The environments' observations and actions, as Gymnasium describes them."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space

from mtsim.strategy.encoding.extent import LARGEST, NOTHING
from mtsim.strategy.encoding.numbering import ACTION_COUNT
from mtsim.strategy.encoding.observation import OBSERVATION_SIZE


def observation_box() -> Space[Any]:
    return Box(NOTHING, LARGEST, (OBSERVATION_SIZE,), np.float32)


def observation_with_mask() -> Dict:
    mask = Box(0, 1, (ACTION_COUNT,), np.int8)
    return Dict({"observation": observation_box(), "action_mask": mask})


class ActionSpace(Discrete):
    """Discrete's own sampling under a mask takes several times as long as a step."""

    def __init__(self) -> None:
        super().__init__(ACTION_COUNT)

    def sample(self, mask: Any = None, *others: Any, **named: Any) -> Any:
        """The action that Discrete would draw."""
        is_mask = isinstance(mask, np.ndarray) and mask.dtype == np.int8
        if is_mask and mask.shape == (ACTION_COUNT,) and not others and not named:
            legal = mask.view(np.bool_).nonzero()[0]
            if 0 < len(legal) == mask.tobytes().count(1):
                return legal[self.np_random.integers(len(legal))]
        return super().sample(mask, *others, **named)
