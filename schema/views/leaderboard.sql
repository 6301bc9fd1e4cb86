-- One row per method: win_tie_loss summed over the measures and datasets; during a run, over the
-- finished datasets.
--
-- position: 1 is best: fewest losses plus missed, then most wins; ties in both share it.
-- missed: Contests that it did not enter, having failed or not been run on a dataset.
-- datasets: On how many datasets it has a result.
-- datasets_missed: On how many it has none while another method does.
-- datasets_pending: How many datasets are not finished and ranked; the counts are final at 0.
select
    experiment,
    method,
    wins,
    ties,
    losses,
    position,
    wins_minus_losses,
    missed,
    datasets,
    datasets_missed,
    optimistic,
    datasets_pending,
from leaderboard_over(null, null)
