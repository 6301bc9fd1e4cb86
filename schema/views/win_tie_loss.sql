-- One row per dataset, measure and contestant: its outcomes in comparisons, counted.
--
-- wins: Contests in which it was significantly better than the rival.
-- ties: Contests without a significant difference.
-- losses: Contests in which it was significantly worse.
select experiment, dataset, measure, method, wins, ties, losses, optimistic,
from stored_tallies
inner join datasets using (experiment, dataset)
