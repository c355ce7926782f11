"""The long jobs that `resume` can go on with."""

from mtsim.experiments.compare.compare import play_comparison, print_compare
from mtsim.experiments.design.design import play_design, print_design
from mtsim.experiments.rank.rank import play_ranking, print_rank
from mtsim.experiments.sweep.sweep import print_sweep, resume_sweep
from mtsim.experiments.timing.timing import play_timing, print_timing
from mtsim.experiments.tune.tune import play_tuning, print_tune
from mtsim.runner.studies import ResumeHandler

RESUME_HANDLERS = {
    "compare": ResumeHandler(play_comparison, print_compare),
    "sweep": ResumeHandler(resume_sweep, print_sweep),
    "design": ResumeHandler(play_design, print_design),
    "rank": ResumeHandler(play_ranking, print_rank),
    "timing": ResumeHandler(play_timing, print_timing),
    "tune": ResumeHandler(play_tuning, print_tune),
}
