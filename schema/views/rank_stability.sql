-- One row per contestant: how its rank varies over the datasets and the measures of win_tie_loss.
--
-- rankings: In how many rankings it stands, one for each dataset and measure.
-- missed: From how many it is absent, having failed or not been run.
-- mean_rank: Its mean rank; 1 is best.
-- sd_rank: The standard deviation of its ranks.
-- best_rank: Its best rank.
-- lower_quartile: The first quartile of its ranks.
-- median_rank: Its median rank.
-- upper_quartile: The third quartile of its ranks.
-- worst_rank: Its worst rank.
-- firsts: In how many rankings it is best, alone or tied.
-- position: 1 is best, by mean rank, counting last place where it was absent; ties share it.
select
    experiment,
    method,
    rankings,
    missed,
    mean_rank,
    sd_rank,
    best_rank,
    lower_quartile,
    median_rank,
    upper_quartile,
    worst_rank,
    firsts,
    position,
    optimistic,
from rank_stability_over(null, null)
