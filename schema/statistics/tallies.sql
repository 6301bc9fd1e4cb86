-- The outcomes, counted now so that the leaderboard need not visit every pair.
insert into stored_tallies
with counted as (
    select
        experiment,
        dataset,
        measure,
        method,
        count(*) filter (where outcome = 'win') as wins,
        count(*) filter (where outcome = 'tie') as ties,
        count(*) filter (where outcome = 'loss') as losses,
    from comparisons
    where experiment = $experiment and dataset in $datasets
    group by experiment, dataset, measure, method
)

-- A dataset's only contestant has no comparisons, but did not miss the dataset.
select experiment, dataset, measure, method, ifnull(wins, 0), ifnull(ties, 0), ifnull(losses, 0),
from vectors
inner join measure_definitions using (experiment)
left join counted using (experiment, dataset, measure, method)
where in_contests
order by dataset, measure, method
