"""The long jobs that `resume` can go on with."""

from mtsim.experiments.compare import play_comparison
from mtsim.experiments.rank import play_ranking
from mtsim.experiments.sweep.sweep import resume_sweep
from mtsim.experiments.timing.timing import play_timing
from mtsim.experiments.tune import play_tuning
from mtsim.tournament.reopening import Finishers

#: The module of each one's command has `print_KIND(results, output)`, which `resume` calls.
FINISHERS: Finishers = {
    "compare": play_comparison,
    "sweep": resume_sweep,
    "rank": play_ranking,
    "timing": play_timing,
    "tune": play_tuning,
}
