-- One row per dataset and contestant: its mean rank in Friedman's test.
--
-- mean_rank: Its rank by absolute error, averaged over the projects; 1 is best.
select
    experiment,
    dataset,
    unnest(methods) as method,
    unnest(test.mean_ranks) as mean_rank,
    optimistic,
from stored_friedman
inner join datasets using (experiment, dataset)
