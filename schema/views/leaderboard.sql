-- One row per method: win_tie_loss summed over the measures and datasets; during a run, over the
-- finished datasets.
--
-- position: 1 is best: fewest losses plus missed, then most wins; methods equal in both share a position.
-- missed: Contests that it did not enter, having failed or not been run on a dataset.
-- datasets: On how many datasets it has a result.
-- datasets_missed: On how many it has none while another method does.
-- datasets_pending: How many of the experiment's datasets are not finished; the counts are final at 0.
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
