-- One row per method: win_tie_loss summed over all datasets and measures.
--
-- position: 1 is best: fewest losses plus missed, then most wins, then the name.
-- missed: Contests that it did not enter, having failed or not been run on a dataset.
-- datasets: On how many datasets it has a result.
-- datasets_missed: On how many it has none while another method does.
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
from leaderboard_over(null, null)
