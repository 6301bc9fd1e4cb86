-- One row per measure and method of overall_friedman: its mean rank across the datasets.
--
-- mean_rank: Its rank under the measure, averaged over the datasets; 1 is best.
select
    experiment,
    measure,
    unnest(methods) as method,
    unnest(test.mean_ranks) as mean_rank,
    optimistic,
from stored_overall_friedman
inner join experiment_flags() using (experiment)
