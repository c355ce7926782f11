"""Steps a second in the two environments, and the time to export a game's decisions.

    python benchmarks/environments.py

It needs the `bench` extra, and `cc` for the yardstick. Times are CPU time, of all threads. Each
pass measures every case beside the thing that it is compared with, and the median pass is shown.
"""

import random
import shutil
import time
from statistics import median

import numpy as np
import typer
from measuring import YARDSTICK, Results, Yardstick, YardstickOption, new_path, quiet_run
from pettingzoo.classic.rlcard_envs import texas_holdem

import mtsim
from mtsim import rl

TIMES_AS_FAST, YARDSTICK_GAMES_A_GAME = 3, 100


def by_the_space(env, agent, mask):
    return env.action_space(agent).sample(mask)


def by_numpy(env, agent, mask):
    """The same work for both, where `rl.env` has a quicker `sample` than Gymnasium's."""
    return random.choice(np.flatnonzero(mask))


def aec_rate(env, steps, pick):
    """Random legal play in PettingZoo's usual loop. Every call of `step` counts."""
    env.reset(seed=1)
    left, began = steps, time.process_time()
    while left:
        for agent in env.agent_iter(left):
            seen, _, terminated, truncated, _ = env.last()
            is_over = terminated or truncated
            env.step(None if is_over else pick(env, agent, seen["action_mask"]))
            left -= 1
        env.reset()
    return steps / (time.process_time() - began)


def solo_rate(env, steps):
    _, info = env.reset(seed=1)
    began = time.process_time()
    for _ in range(steps):
        _, _, terminated, _, info = env.step(env.action_space.sample(info["action_mask"]))
        if terminated:
            _, info = env.reset()
    return steps / (time.process_time() - began)


def export_seconds(run):
    out, began = new_path(), time.process_time()
    mtsim.export(run, "decisions", out)
    seconds = time.process_time() - began
    shutil.rmtree(out)
    return seconds


def spread(ratios):
    return f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"


def add_environments(results, passes, steps, pick):
    envs = {"texas_holdem": texas_holdem.env(), "rl.env": rl.env()}
    rates = [[aec_rate(env, steps, pick) for env in envs.values()] for _ in range(passes)]
    theirs, ours = (f"{median(each):,.0f} steps a second" for each in zip(*rates, strict=True))
    ratios, how = [new / old for old, new in rates], pick.__name__.replace("_", " ")
    results.add(f"texas_holdem, sampled {how}", theirs, "", "")
    cells = f"rl.env, sampled {how}", ours, spread(ratios), "texas_holdem"
    results.add(*cells, value=median(ratios), at_least=TIMES_AS_FAST)


def add_solo(results, passes, steps):
    env = rl.solo_env(["planner"] * 3)
    rate = median(solo_rate(env, steps) for _ in range(passes))
    results.add("rl.solo_env, three planner", f"{rate:,.0f} steps a second", "", "")


def add_export(results, yardstick, strategy, passes, games):
    run = quiet_run(strategy, games, seed=1, jobs=1)
    export_seconds(run)  # to compile and import
    timings = [(export_seconds(run) / games, yardstick.rate()) for _ in range(passes)]
    ratios = [seconds * rate for seconds, rate in timings]
    each = f"{median(seconds for seconds, _ in timings) * 1000:.1f} ms a game"
    cells = f"export decisions, {strategy}", each, spread(ratios), "a yardstick game"
    results.add(*cells, value=median(ratios), at_most=YARDSTICK_GAMES_A_GAME)


def main(
    passes: int = 5, steps: int = 5_000, games: int = 300, yardstick: YardstickOption = YARDSTICK
):
    results, compiled = Results("Case", "Speed", "Ratio", "To"), Yardstick(yardstick)
    for pick in (by_the_space, by_numpy):
        add_environments(results, passes, steps, pick)
    add_solo(results, passes, steps)
    for strategy in ("greedy", "planner"):
        add_export(results, compiled, strategy, passes, games)
    results.show()


if __name__ == "__main__":
    typer.run(main)
